import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { blankCard } from '../src-main/characters/formats/bundle';
import { writeCharacterFile } from '../src-main/characters/formats/write';
import { planPassages } from '../src-main/sources/events';
import { readSource } from '../src-main/sources/read-source';
import { writeTable } from '../src-main/store/table-file';
import { printTable } from './bench-setup';
import { inStudio, medianFrame } from './speed-studio';
import { measure, startLlamaServer, type Workbench } from './speed-workbench';

type Row = Record<string, string>;

/** Times one job at two sizes, ten times apart. Work that grows linearly gives a ratio of ten at most. */
async function atTwoSizes(job: string, large: number, time: (size: number) => Promise<number>): Promise<Row> {
  return rowFor(job, large, await time(large / 10), await time(large));
}

function rowFor(job: string, large: number, tenth: number, whole: number): Row {
  return {
    job: `${job}: ${large.toLocaleString('en')}`,
    seconds: whole.toFixed(3),
    'times a tenth of it': (whole / tenth).toFixed(1),
  };
}

async function importCards({ folder, offbook }: Workbench, count: number): Promise<number> {
  const noise = { type: 'gaussian', mean: 128, sigma: 30 } as const;
  const portrait = await sharp({ create: { width: 400, height: 400, channels: 3, background: 'grey', noise } })
    .png()
    .toBuffer();
  const paths = Array.from({ length: count }, (_, n) => join(folder, 'cards', `${n}.png`));
  await mkdir(join(folder, 'cards'), { recursive: true });
  for (const [n, path] of paths.entries()) {
    await writeFile(
      path,
      await writeCharacterFile({ card: blankCard(`Card ${count} ${n}`), portrait, assets: new Map() }, 'v2.png'),
    );
  }
  return (await measure(offbook('--workspace', join(folder, `cards-${count}`), 'character', 'import', ...paths)))
    .seconds;
}

async function importQueries({ folder, offbook, character, queries }: Workbench, count: number): Promise<number> {
  const rows = Array.from({ length: count }, (_, n) => queries[n % queries.length]!).map((query, n) => [
    query.kind,
    `${query.question} (${n})`,
    query.response,
    query.evidence,
  ]);
  const path = join(folder, 'many.csv');
  await writeFile(path, writeTable([['kind', 'question', 'response', 'evidence'], ...rows]));
  const workspace = ['--workspace', join(folder, `queries-${count}`)];
  await measure(offbook('character', 'export', character.name, '--to', join(folder, 'card.json')));
  await measure(offbook(...workspace, 'character', 'import', join(folder, 'card.json')));
  return (await measure(offbook(...workspace, 'queries', 'import', character.name, path))).seconds;
}

/** In Chromium: opening the table, and accepting a query from the keyboard. */
function review({ folder, offbook }: Workbench, count: number): Promise<{ open: number; key: number } | undefined> {
  return inStudio(offbook, ['--workspace', join(folder, `queries-${count}`)], 'Queries', async (page) => {
    const started = performance.now();
    await page.locator('.query').first().waitFor();
    const open = (performance.now() - started) / 1000;
    const press = "document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'a', bubbles: true }));";
    return { open, key: await medianFrame(page, press) };
  });
}

function cutBook({ character, queries }: Workbench, bytes: number): Promise<number> {
  const chapter = queries
    .map(({ question, response }) => `“${question}” I asked. ${character.name} looked up. “${response}”\n\n`)
    .join('');
  const book = Buffer.from(chapter.repeat(Math.ceil(bytes / chapter.length)).slice(0, bytes));
  const started = performance.now();
  planPassages({ id: '', title: '', read: [], text: readSource('book.txt', book) }, character);
  return Promise.resolve((performance.now() - started) / 1000);
}

/** The same job and model, through the engine and through llama.cpp's server with its four slots. */
async function compareWriters(bench: Workbench): Promise<void> {
  const { reader, character, offbook } = bench;
  const write = async (name: string, ...writer: string[]): Promise<number> => {
    await measure(offbook('character', 'duplicate', character.name));
    return (await measure(offbook('queries', 'generate', `${character.name} ${name}`, '--count', '20', ...writer)))
      .seconds;
  };
  const local = await write('2', '--model', reader.record.id);
  const server = await startLlamaServer(bench);
  const remote = await write('3', '--model', 'any', '--endpoint', server.url).finally(() => server.child.kill());
  printTable('Writing 20 queries', [
    {
      'the engine, seconds': local.toFixed(1),
      'llama-server, seconds': remote.toFixed(1),
      ratio: (remote / local).toFixed(1),
    },
  ]);
}

export async function timeAuthoring(bench: Workbench): Promise<void> {
  bench.reader.engine.close();
  const rows = [
    await atTwoSizes('Import PNG cards', 1000, (count) => importCards(bench, count)),
    await atTwoSizes('Import CSV rows', 50_000, (count) => importQueries(bench, count)),
    await atTwoSizes('Cut a book into passages, bytes', 15_000_000, (bytes) => cutBook(bench, bytes)),
  ];
  const [tenth, whole] = [await review(bench, 5000), await review(bench, 50_000)];
  if (tenth && whole) {
    rows.push(rowFor('Open the review table, rows', 50_000, tenth.open, whole.open));
    rows.push(rowFor('Accept a query, rows', 50_000, tenth.key, whole.key));
  }
  printTable('Authoring', rows);
  await compareWriters(bench);
}
