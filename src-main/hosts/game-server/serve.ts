import { once, setMaxListeners } from 'node:events';
import { OffbookError, toFailure } from '../../contract/errors';
import { Stage, type StageOptions } from '../../game/stage';
import { writeDurably } from '../../store/files';
import { printable } from '../cli/printable';
import { listen } from '../listening';
import { isLoopback } from './access';
import { gameRoutes } from './routes';

export interface ServeOptions extends StageOptions {
  port?: number;
  host: string;
  allowOrigin?: string[];
  parent?: number;
  readyFile?: string;
  json?: boolean;
}

/** Where LLMUnity looks first. */
const usualPort = 13333;

function watchParent(pid: number, onGone: () => void): void {
  const wasChild = process.ppid === pid;
  const watch = (): void => {
    try {
      process.kill(pid, 0);
      // A game that has died still answers until somebody reaps it, but its children move at once.
      if (wasChild && process.ppid !== pid) onGone();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EPERM') onGone();
    }
  };
  setInterval(watch, 250).unref();
}

async function run(folder: string, options: ServeOptions, signal: AbortSignal): Promise<void> {
  const { host, port, allowOrigin = [], readyFile, json } = options;
  // The key is no option, as other users can see a command line.
  const key = process.env.OFFBOOK_SERVER_KEY || undefined;
  if (!key && !isLoopback(host)) {
    throw new OffbookError(
      'input',
      `Other machines could reach ${host}. Set a key in OFFBOOK_SERVER_KEY, or leave out --host.`,
    );
  }
  const stage = await Stage.open(folder, options, signal);

  const { fetch } = gameRoutes(stage, { key, origins: allowOrigin });
  const server = await (port === undefined
    ? listen(fetch, host, usualPort).catch(() => listen(fetch, host, 0))
    : listen(fetch, host, port));
  try {
    const url = `http://${host.includes(':') ? `[${host}]` : host}:${server.port}`;
    const characters = stage.cast.actors.map(({ id, name }) => ({ id, name }));
    const { backend } = await stage.cast.engine.request('info', undefined, { signal });
    const ready = JSON.stringify({ url, port: server.port, backend, characters });
    if (readyFile) await writeDurably(readyFile, ready);
    const names = characters.map(({ id, name }) => `  ${id}  ${name}`);
    console.log(json ? ready : printable([`Serving at ${url} (${backend}):`, ...names].join('\n')));
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    server.close();
  }
}

/** Serves until it is told to stop, or its game ends. */
export async function servePack(folder: string, options: ServeOptions): Promise<void> {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const name of ['SIGINT', 'SIGTERM']) process.removeAllListeners(name).once(name, () => stop.abort());
  // A game that closed its end of a pipe must not bring the server down.
  for (const output of [process.stdout, process.stderr]) output.on('error', () => undefined);
  if (options.parent) watchParent(options.parent, () => stop.abort());
  try {
    await run(folder, options, stop.signal);
  } catch (error) {
    if (stop.signal.aborted) return;
    if (options.readyFile) await writeDurably(options.readyFile, JSON.stringify({ error: toFailure(error).message }));
    throw error;
  } finally {
    stop.abort();
  }
}
