import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { openStudio } from '../support/browser';
import { fixture, readJson, scratchFolders } from '../support/places';

const scratch = scratchFolders(afterAll);
const patiently = (read) => expect.poll(read, { timeout: 20_000 });

async function pick(page, button, files) {
  const picker = page.waitForEvent('filechooser');
  await button.click();
  await (await picker).setFiles(files);
}

it('imports, edits, exports, deletes and restores a character', async ({ skip }) => {
  const { offbook, page, errors, button } = await openStudio(scratch(), skip);
  const field = (name) => page.getByLabel(name, { exact: true });
  const exported = async () => {
    const to = join(scratch(), 'card.json');
    await offbook.json('character', 'export', 'Gil Harrup', '--to', to);
    return readJson(to).data;
  };

  // A bad file is named, and the good one beside it imports.
  await pick(page, button('Import…'), [fixture('ferryman.queries.json'), fixture('ferryman.card.json')]);
  await page.getByRole('heading', { name: 'Gil Harrup' }).waitFor();
  expect(await page.getByRole('alert').innerText()).toMatch(/ferryman.queries.json/);
  await button('Dismiss').click();

  await field('Scene').fill('');
  await field('Scene').pressSequentially('<b>Fog</b> on the river.');
  await button('Add an entry').click();
  await field('What they know').fill('{{char}} once saw a kraken.');
  await field('Keys').fill('kraken');
  await field('If the player says').fill('Any krakens?');
  await patiently(() => page.locator('.prompt').innerText()).toMatch(
    /<\|im_start\|>.*<b>Fog<\/b>.*Gil Harrup once saw a kraken/s,
  );
  await page.getByText(/\d+ of 8,192 tokens/).waitFor();
  const saved = await exported();
  expect([saved.scenario, saved.character_book.entries.at(-1).keys]).toEqual(['<b>Fog</b> on the river.', ['kraken']]);

  // Lore that is added elsewhere meanwhile is merged, and another change to a field being edited is asked about.
  const book = join(scratch(), 'book.json');
  writeFileSync(book, JSON.stringify({ entries: { 0: { key: ['bog'], content: 'The bog glows.' } } }));
  await offbook.json('character', 'import', book, '--into', 'Gil Harrup');
  await field('Keys').fill('squid');
  await patiently(async () => (await exported()).character_book.entries.slice(-2).map(({ keys }) => keys)).toEqual([
    ['squid'],
    ['bog'],
  ]);
  writeFileSync(book, JSON.stringify({ spec: 'chara_card_v2', data: { ...(await exported()), scenario: 'Theirs.' } }));
  await offbook.json('character', 'import', book, '--replace', 'Gil Harrup');
  await field('Scene').fill('Mine.');
  await button('Keep mine').waitFor();
  expect((await exported()).scenario).toBe('Theirs.');
  await button('Keep mine').click();

  await button('Card ▾').click();
  const download = page.waitForEvent('download');
  await button('Export as V3 JSON').click();
  expect(JSON.parse(readFileSync(await (await download).path(), 'utf8'))).toMatchObject({
    spec: 'chara_card_v3',
    data: { scenario: 'Mine.' },
  });

  await button('Card ▾').click();
  await page.getByRole('button', { name: /^Delete/ }).click();
  await page.getByRole('heading', { name: 'Wenna Tolliver' }).waitFor();
  await button('Undo').click();
  await page.getByRole('heading', { name: 'Gil Harrup' }).waitFor();
  await field('Search characters').fill('wenna');
  expect(await page.locator('.sidebar .name').allInnerTexts()).toEqual(['Wenna Tolliver']);
  expect(errors).toEqual([]);
});

it('goes from a dropped profile to written and reviewed queries', async ({ skip }) => {
  const { offbook, page, errors, button } = await openStudio(scratch(), skip);
  await page.getByRole('heading', { name: 'Wenna Tolliver', exact: true }).waitFor();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(
      new File(['# Orla\nOrla is a smith. Orla owns a grey horse. Orla lives in Dunmere.'], 'orla.md'),
    );
    return transfer;
  });
  await page.dispatchEvent('main', 'drop', { dataTransfer });
  await button('Next: queries →').click();
  await page.getByLabel('Queries to have in all').fill('10');
  await button('Write queries').click();
  await page.getByText(/^Wrote \d+ queries/).waitFor({ timeout: 200_000 });

  const stored = () => offbook.json('queries', 'list', 'Orla');
  const [first, second, third] = await page.locator('.query .question').allInnerTexts();
  const find = async (question) => (await stored()).find((query) => query.question === question);
  const { kind, response } = await find(third);
  for (const key of ['a', 'r', kind === 'absent' ? '4' : '5', 'u', 'e']) await page.keyboard.press(key);
  await page.getByLabel('The player says').fill('Reworded?');
  await page.keyboard.press('Enter');
  await patiently(() => find('Reworded?')).toMatchObject({ kind, response });
  expect([(await find(first)).review, (await find(second)).review]).toEqual(['accepted', 'rejected']);

  await button('Check').click();
  await page.getByRole('button', { name: /at random/ }).click();
  await button('Record and go on').click();
  await page.getByLabel('It reads naturally').uncheck();
  await button('Record and go on').click();
  expect(await page.getByLabel('Spot check rates').innerText()).toMatch(
    /Read naturally\s+50% of 2.*evidence\s+100% of 2/s,
  );
  await page
    .getByText(/kind is thin/)
    .first()
    .waitFor();
  expect(errors).toEqual([]);
});

it('draws only the rows in view of a large set', async ({ skip }) => {
  const { page, button } = await openStudio(scratch(), skip);
  const rows = Array.from({ length: 5000 }, (_, n) => `fact;Was it ship ${n}?`);
  await button('Queries').click();
  await pick(page, button('Import queries…'), {
    name: 'many.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from(['Kind;Question', ...rows].join('\r\n')),
  });
  await button('Fact 5,030').waitFor();
  await page.keyboard.press('End');
  await page.locator('.query[aria-posinset="5220"][aria-selected="true"]').waitFor();
  expect(await page.locator('.query').count()).toBeLessThan(50);
  await page.getByLabel('Search or add a query').fill('SHIP 4321');
  await patiently(() => page.locator('.query .question').allInnerTexts()).toEqual(['Was it ship 4321?']);
});
