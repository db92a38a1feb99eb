import { fork, type ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { fromFailure, type Failure } from '../contract/errors';
import type { EngineOptions, EngineReply, EngineRequest, OperationName, Operations, Priority } from './protocol';
import { fromWire, toWire } from './wire';

const childEntry = fileURLToPath(new URL('../../out/main/engine.js', import.meta.url));

export interface RequestOptions<Event> {
  /** Defaults to `job`. */
  priority?: Priority;
  signal?: AbortSignal;
  onEvent?: (event: Event) => void;
}

interface Connection {
  child: ChildProcess;
  waiting: Map<number, (reply: EngineReply) => void>;
}

/** llama.cpp in a child process, with one model. The process starts on demand, so one that died is replaced. */
export class Engine {
  private connection: Connection | undefined;
  private nextId = 0;

  /** Without a model it can only quantise. */
  constructor(
    private readonly modelPath?: string,
    private readonly options: EngineOptions = {},
  ) {}

  get pid(): number | undefined {
    return this.connection?.child.pid;
  }

  get busy(): boolean {
    return (this.connection?.waiting.size ?? 0) > 0;
  }

  async request<Name extends OperationName>(
    operation: Name,
    input: Operations[Name]['input'],
    { priority = 'job', signal, onEvent }: RequestOptions<Operations[Name]['event']> = {},
  ): Promise<Operations[Name]['output']> {
    signal?.throwIfAborted();
    const { child, waiting } = (this.connection ??= this.start());
    const id = this.nextId++;
    // A send fails only when the child has gone, which `close` reports with the reason.
    const send = (request: EngineRequest): void => void child.send(toWire(request), () => undefined);

    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        send({ id, operation: 'cancel' });
        receive({ id, failure: { kind: 'cancelled', message: 'Stopped.' } });
      };
      const receive = (reply: EngineReply): void => {
        if ('event' in reply) return onEvent?.(reply.event as Operations[Name]['event']);
        waiting.delete(id);
        signal?.removeEventListener('abort', cancel);
        if ('failure' in reply) reject(fromFailure(reply.failure));
        else resolve(reply.output as Operations[Name]['output']);
      };
      waiting.set(id, receive);
      signal?.addEventListener('abort', cancel);
      send({ id, operation, input, priority });
    });
  }

  close(): void {
    if (this.connection) this.end(this.connection, { kind: 'engine', message: 'The model was unloaded. Try again.' });
  }

  private end(connection: Connection, failure: Failure): void {
    if (this.connection === connection) this.connection = undefined;
    connection.child.kill('SIGKILL');
    for (const [id, receive] of connection.waiting) receive({ id, failure });
  }

  private start(): Connection {
    const child = fork(childEntry, [this.modelPath ?? '', JSON.stringify(this.options)], {
      // Under Electron, the launcher names a stock Node here.
      execPath: process.env.OFFBOOK_NODE ?? process.execPath,
      execArgv: [],
      // A game has no console, so Windows would open one. `fork` hands this on to `spawn`.
      ...{ windowsHide: true },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const connection: Connection = { child, waiting: new Map() };
    let log = '';
    child.stderr?.setEncoding('utf8').on('data', (text: string) => (log = (log + text).slice(-8000)));
    child.on('message', (text: string) => {
      const reply = fromWire(text) as EngineReply;
      // A model that did not load may load next time, when memory is free again.
      if ('failure' in reply && reply.fatal) this.end(connection, reply.failure);
      else connection.waiting.get(reply.id)?.(reply);
    });

    const fail = (cause: string): void => {
      const detail = /^.*(assert|error|abort).*$/im.exec(log)?.[0].trim();
      const reason = detail ? `${cause}: ${detail}` : cause;
      const message = `The engine stopped (${reason}). Try again; if memory is short, use a smaller model.`;
      this.end(connection, { kind: 'engine', message });
    };
    child.on('error', (error) => fail(error.message));
    child.on('close', (code, signal) => fail(signal ?? `exit code ${code}`));
    return connection;
  }
}
