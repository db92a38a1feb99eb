import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { characterFromCard, type Character } from '../src-main/characters/character';
import { parseCard } from '../src-main/characters/library';
import { readConflictFile } from '../src-main/conflicts/files/read';
import type { UnplacedQuery } from '../src-main/conflicts/query-id';
import { readInput, readJsonInput } from '../src-main/store/input-files';
import { packageRoot } from '../src-main/store/locations';
import type { Reader } from '../src-main/tuning/readings';
import { locations, sharedSets } from './bench-setup';

export interface Workbench {
  reader: Reader;
  folder: string;
  character: Character;
  queries: UnplacedQuery[];
  /** Starts the built command, in a home whose cache began empty. */
  offbook: (...args: string[]) => ChildProcess;
  peer: (tool: string, ...args: string[]) => ChildProcess;
}

function start(command: string, args: string[], env = process.env): ChildProcess {
  return spawn(command, args, { env, stdio: ['ignore', 'pipe', 'ignore'] }).on('error', () => {
    console.error(
      `${command} was not found. Install llama.cpp (conda-forge has it), and name its folder in LLAMA_CPP_BIN.`,
    );
    process.exit(1);
  });
}

/** The high-water marks or present sizes of a process and its children, added up. Only Linux tells. */
export function memoryOf(pid: number, figure: 'VmHWM' | 'VmRSS'): number {
  try {
    const own =
      Number(new RegExp(`${figure}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return [...children].reduce((sum, child) => sum + memoryOf(Number(child), figure), own);
  } catch {
    return 0;
  }
}

export async function measure(child: ChildProcess): Promise<{ seconds: number; peak: number }> {
  const started = performance.now();
  let peak = 0;
  const watch = setInterval(() => (peak = Math.max(peak, memoryOf(child.pid ?? 0, 'VmHWM'))), 100);
  child.stdout?.resume();
  const [code] = (await once(child, 'close').finally(() => clearInterval(watch))) as [number];
  if (code !== 0) throw new Error(`${child.spawnargs.join(' ')} failed with ${code}.`);
  return { seconds: (performance.now() - started) / 1000, peak };
}

let nextPort = 18431;

export async function startLlamaServer(
  { peer }: Workbench,
  ...options: string[]
): Promise<{ url: string; child: ChildProcess }> {
  const url = `http://127.0.0.1:${nextPort++}`;
  const child = peer('llama-server', '--host', '127.0.0.1', '--port', new URL(url).port, ...options);
  child.stdout?.resume();
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error('llama-server did not start.');
    await sleep(200);
  }
  return { url, child };
}

export async function prepareBench(reader: Reader, folder: string): Promise<Workbench> {
  const hasSmith = existsSync(sharedSets);
  if (!hasSmith) console.error(`Using the sample character, as ${sharedSets} is absent.`);
  const path = (smith: string, sample: string): string =>
    hasSmith ? join(sharedSets, smith) : join(packageRoot, 'resources', 'sample', sample);
  const [cardFile, queryFile] = [path('smith.card.json', 'character.json'), path('smith.queries.json', 'queries.json')];
  const character = characterFromCard('', parseCard(await readJsonInput(cardFile), cardFile));
  const env = { ...process.env, OFFBOOK_HOME: folder, OFFBOOK_MODELS: locations.models };
  const threads = process.env.OFFBOOK_THREADS ?? String(availableParallelism());
  const bench: Workbench = {
    reader,
    folder,
    character,
    queries: readConflictFile(queryFile, await readInput(queryFile), character.name).queries,
    offbook: (...args) => start(process.execPath, [join(packageRoot, 'out', 'main', 'cli.js'), ...args], env),
    peer: (tool, ...args) =>
      start(join(process.env.LLAMA_CPP_BIN ?? '', tool), ['-m', reader.record.path, '-t', threads, ...args]),
  };
  await measure(bench.offbook('character', 'import', cardFile));
  await measure(bench.offbook('queries', 'import', character.name, queryFile));
  return bench;
}
