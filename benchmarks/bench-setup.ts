import { existsSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { placeQueries } from '../src-main/conflicts/splits';
import type { Character } from '../src-main/characters/character';
import type { Job } from '../src-main/contract/progress';
import type { Query } from '../src-main/contract/queries';
import { addModel } from '../src-main/models/add-model';
import { createServices } from '../src-main/services';
import { findLocations, packageRoot } from '../src-main/store/locations';
import { readLabelledCharacters } from '../src-main/tuning/bank/bank';
import type { Reader } from '../src-main/tuning/readings';
import { openReader } from '../src-main/tuning/subject';

// Benchmarks keep their models and hidden states between runs, away from the author's own.
process.env.OFFBOOK_HOME ||= envPaths('offbook-benchmarks', { suffix: '' }).cache;
export const locations = findLocations();

/** Other people's conflict sets, which lie beside the checkout where there are any. */
export const sharedSets = join(packageRoot, '..', 'shared', 'data', 'conflict-sets');

let lastStage = '';
export const job: Job = {
  signal: new AbortController().signal,
  report: ({ stage }) => stage !== lastStage && console.error(`${(lastStage = stage)}…`),
};

export async function withModel(source: string, work: (reader: Reader) => Promise<void>): Promise<void> {
  const services = createServices(locations);
  try {
    await work(await openReader(services, await addModel(services, { source }, job), job.signal));
  } finally {
    services.engines.close();
  }
}

export interface TestCharacter {
  character: Character;
  queries: Query[];
}

/** Characters that nothing shipped was fitted on or chosen by. */
export async function readTestCharacters(): Promise<TestCharacter[]> {
  if (!existsSync(sharedSets)) console.error(`Skipping smith and silver: ${sharedSets} is absent.`);
  const folders = [join(packageRoot, 'fixtures', 'held-out'), sharedSets];
  const all = (await Promise.all(folders.map(readLabelledCharacters))).flat();
  return all.map(({ character, queries }) => ({ character, queries: placeQueries(character, [], queries) }));
}

export function printTable(title: string, rows: Record<string, string | number>[]): void {
  const columns = Object.keys(rows[0] ?? {});
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => row[column]))];
  console.log(`\n## ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}
