import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { placeQueries } from '../src-main/conflicts/splits';
import type { Character } from '../src-main/characters/character';
import type { Call } from '../src-main/contract/calls';
import type { UploadedFile } from '../src-main/contract/files';
import type { Job } from '../src-main/contract/progress';
import type { Query } from '../src-main/contract/queries';
import { percent, shareInterval, type Tally } from '../src-main/contract/thresholds';
import { createApp } from '../src-main/hosts/app';
import { addModel } from '../src-main/models/add-model';
import { createServices } from '../src-main/services';
import { readJsonInput } from '../src-main/store/input-files';
import { findLocations, packageRoot } from '../src-main/store/locations';
import { readLabelledCharacters } from '../src-main/tuning/bank/bank';
import type { Reader } from '../src-main/tuning/readings';
import { openReader } from '../src-main/tuning/subject';

// Benchmarks keep their models and hidden states between runs, away from the author's own.
process.env.OFFBOOK_HOME ||= envPaths('offbook-benchmarks', { suffix: '' }).cache;
export const locations = findLocations();

/** Other people's data, which lies beside the checkout where there is any. */
export const sharedData = join(packageRoot, '..', 'shared', 'data');
export const sharedSets = join(sharedData, 'conflict-sets');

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

export interface Studio {
  call: Call;
  model: string;
  importCard: (file: UploadedFile) => Promise<string>;
}

/** Offbook as its hosts call it, on an empty workspace. */
export async function withApp(source: string, work: (studio: Studio) => Promise<void>): Promise<void> {
  const workspace = await mkdtemp(join(tmpdir(), 'offbook-bench-'));
  const app = createApp({ ...locations, workspace });
  const call: Call = (name, input) =>
    app.call(name, input, { onEvent: (event) => 'progress' in event && job.report(event.progress) });
  const importCard = async (file: UploadedFile): Promise<string> => {
    const [row] = await call('characters.import', { files: [file] });
    if (!row || 'error' in row) throw new Error(row?.error);
    return row.id;
  };
  try {
    await work({ call, importCard, model: (await call('models.add', { source })).id });
  } finally {
    app.close();
    await rm(workspace, { recursive: true, force: true });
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

export function describeShare(counts: Tally): string {
  return counts.total === 0
    ? ''
    : `${percent(counts.fired / counts.total)} of ${counts.total} (${shareInterval(counts).map(percent).join('–')})`;
}

/** The labels in `NAME-labels.json`. If any item has none, those items are written to a file instead, to be read. */
export async function readLabels<Item>(
  name: string,
  items: Item[],
  keyOf: (item: Item) => string,
  layOut: (unlabelled: Item[]) => unknown = (all) => all,
): Promise<Record<string, string> | undefined> {
  const { labels } = (await readJsonInput(join(packageRoot, 'benchmarks', `${name}-labels.json`))) as {
    labels: Record<string, string>;
  };
  const unlabelled = items.filter((item) => !(keyOf(item) in labels));
  if (unlabelled.length === 0) return labels;
  const path = join(locations.cache, `unlabelled-${name}.json`);
  await writeFile(path, JSON.stringify(layOut(unlabelled), null, 2));
  console.log(`${unlabelled.length} have no label yet. They are in ${path}.`);
  process.exitCode = 1;
  return undefined;
}
