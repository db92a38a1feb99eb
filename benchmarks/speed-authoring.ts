import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import sharp from 'sharp';
import { blankCard } from '../src-main/characters/formats/bundle';
import { writeCharacterFile } from '../src-main/characters/formats/write';
import { quantile } from '../src-main/contract/thresholds';
import { planPassages } from '../src-main/sources/events';
import { readSource } from '../src-main/sources/read-source';
import { writeTable } from '../src-main/store/table-file';
import { printTable } from './bench-setup';
import { measure, type Workbench } from './speed-workbench';

type Row = Record<string, string>;

/** Times one job at two sizes, ten times apart. Work that grows linearly gives a ratio of ten at most. */
async function atTwoSizes(job: string, large: number, time: (size: number) => Promise<number>): Promise<Row> {
  const [tenth, whole] = [await time(large / 10), await time(large)];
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

/** In Chromium: opening the table, and from a key to the frame after it. */
async function review({ folder, offbook }: Workbench, count: number): Promise<{ open: number; key: number }> {
  const studio = offbook('--workspace', join(folder, `queries-${count}`), '--browser', '--no-open', '--json');
  const [line] = (await once(studio.stdout!, 'data')) as [Buffer];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH });
  try {
    const page = await browser.newPage();
    await page.goto((JSON.parse(String(line)) as { url: string }).url);
    await page.getByRole('button', { name: 'Queries', exact: true }).click();
    const started = performance.now();
    await page.locator('.query').first().waitFor();
    const open = (performance.now() - started) / 1000;
    const press = `(async () => {
      const start = performance.now();
      document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'a', bubbles: true }));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      return (performance.now() - start) / 1000;
    })()`;
    const keys: number[] = [];
    while (keys.length < 40) keys.push(await page.evaluate<number>(press));
    return {
      open,
      key: quantile(
        keys.sort((a, b) => a - b),
        0.5,
      ),
    };
  } finally {
    studio.kill();
    await browser.close();
  }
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
async function compareWriters({ reader, character, offbook, peer }: Workbench): Promise<void> {
  const write = async (name: string, ...writer: string[]): Promise<number> => {
    await measure(offbook('character', 'duplicate', character.name));
    return (await measure(offbook('queries', 'generate', `${character.name} ${name}`, '--count', '20', ...writer)))
      .seconds;
  };
  const local = await write('2', '--model', reader.record.id);
  const server = peer('llama-server', '--host', '127.0.0.1', '--port', '18431');
  server.stdout?.resume();
  const remote = await write('3', '--model', 'any', '--endpoint', 'http://127.0.0.1:18431').finally(() =>
    server.kill(),
  );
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
    await atTwoSizes('Cut a book into passages, bytes', 5_000_000, (bytes) => cutBook(bench, bytes)),
  ];
  if (process.env.CHROMIUM_PATH) {
    const runs = new Map([5000, 50_000].map((count) => [count, { open: 0, key: 0 }]));
    for (const count of runs.keys()) runs.set(count, await review(bench, count));
    rows.push(
      await atTwoSizes('Open the review table, rows', 50_000, (count) => Promise.resolve(runs.get(count)!.open)),
    );
    rows.push(await atTwoSizes('Accept a query, rows', 50_000, (count) => Promise.resolve(runs.get(count)!.key)));
  } else console.error('Skipping the review table: CHROMIUM_PATH names no browser.');
  printTable('Authoring', rows);
  await compareWriters(bench);
}
