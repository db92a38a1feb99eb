import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, expect, it } from 'vitest';
import { appWithGil, fileAt, fileWith } from '../support/app';
import { commandLine } from '../support/command-line';
import { fixture, readJson, scratchFolders, sharedData } from '../support/places';

const scratch = scratchFolders(afterAll);
const picture = async (background) =>
  fileWith(
    'p.png',
    await sharp({ create: { width: 8, height: 8, channels: 3, background } })
      .png()
      .toBuffer(),
  );

it('deletes with undo, even after the same card has come in again', async () => {
  const { call, on, id } = await appWithGil(scratch());
  await on('queries.import', { file: fileAt(fixture('ferryman.queries.json')) });
  const deleted = await on('characters.delete');
  await call('characters.addSample', {});
  expect(await call('characters.list', {})).toEqual([]);

  await call('characters.import', { files: [fileAt(fixture('ferryman.card.json'))] });
  const restored = await call('characters.restore', { character: deleted.id });
  expect(restored.id).not.toBe(id);
  expect([(await call('queries.list', { character: restored.id })).length, (await on('queries.list')).length]).toEqual([
    68, 0,
  ]);
});

it('duplicates a character with its portrait and queries, and edits the copy alone', async () => {
  const { call, on } = await appWithGil(scratch());
  await on('characters.setPortrait', { file: await picture('red') });
  await on('queries.add', { question: 'Got wifi?', kind: 'setting' });
  const { id: character, name } = await on('characters.duplicate');
  await call('characters.edit', { character, changes: { name: 'Ann' }, previous: { name } });
  expect((await call('characters.list', {})).map((one) => one.name).sort()).toEqual(['Ann', 'Gil Harrup']);
  expect(await call('characters.portrait', { character })).toMatch(/^data:image\/webp/);
  expect(await call('queries.list', { character })).toHaveLength(1);
});

it('does not save over a field that has changed elsewhere', async () => {
  const { on } = await appWithGil(scratch());
  const previous = (await on('characters.card')).data;
  await on('characters.edit', { changes: { scenario: 'Theirs.' }, previous });
  expect(await on('characters.edit', { changes: { scenario: 'Mine.' }, previous })).toEqual({
    changedElsewhere: { scenario: 'Theirs.' },
  });
  expect(await on('characters.edit', { changes: { personality: 'Mine.' }, previous })).toEqual({
    changedElsewhere: null,
  });
  expect((await on('characters.card')).data).toEqual({ ...previous, scenario: 'Theirs.', personality: 'Mine.' });
});

it('refuses a portrait that is no picture, and opens a character whose portrait has gone', async () => {
  const home = scratch();
  const { on, id } = await appWithGil(home);
  await expect(
    on('characters.setPortrait', {
      file: fileWith('p.png', '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'),
    }),
  ).rejects.toThrow(/not a PNG/);
  await on('characters.setPortrait', { file: await picture('red') });
  rmSync(join(home, 'workspace', 'characters', id, 'assets'), { recursive: true });
  expect(await on('characters.portrait')).toBeNull();
  expect((await on('characters.export', { format: 'png' })).name).toBe('Gil Harrup.png');
});

it('keeps both pictures of one card, and adds neither twice', async () => {
  const { call, on } = await appWithGil(scratch());
  const files = [];
  for (const colour of ['red', 'blue']) {
    await on('characters.setPortrait', { file: await picture(colour) });
    files.push(await on('characters.export', { format: 'png' }));
  }
  const other = await appWithGil(scratch());
  const ids = (await other.call('characters.import', { files: [...files, ...files] })).map(({ id }) => id);
  expect([new Set(ids).size, ids.slice(2)]).toEqual([2, ids.slice(0, 2)]);
  expect(await call('characters.list', {})).toHaveLength(1);
});

it('adds a lorebook to a character once, and shows its entry in the prompt', async () => {
  const { call, on, id } = await appWithGil(scratch());
  const book = fileWith('Moor.json', JSON.stringify({ entries: { 0: { key: ['bog'], content: 'The bog glows.' } } }));
  const count = async () => (await on('characters.describe')).loreEntries;
  const before = await count();
  await call('characters.import', { files: [book, book], into: id });
  expect(await count()).toBe(before + 1);
  expect((await on('characters.prompt', { message: 'That bog?' })).text).toContain('The bog glows.');
  expect(await call('characters.import', { files: [book] })).toMatchObject([{ name: 'Moor' }]);
});

it('exports from the command line what it imported, unknown fields included', async () => {
  const folder = scratch();
  const offbook = commandLine(folder);
  const card = readJson(fixture('ferryman.card.json'));
  const odd = { ...card, site: { likes: 3 }, data: { ...card.data, mood: ['grey'] } };
  writeFileSync(join(folder, 'in.json'), JSON.stringify(odd));
  const [{ id }] = await offbook.json('character', 'import', join(folder, 'in.json'));
  await offbook.json('character', 'export', id, '--to', join(folder, 'out.PNG'));
  const other = commandLine(scratch());
  await other.json('character', 'import', join(folder, 'out.PNG'));
  await other.json('character', 'export', 'gil harrup', '--to', join(folder, 'out.json'));
  expect(readJson(join(folder, 'out.json'))).toMatchObject(odd);
  expect((await offbook.run(['character', 'export', id, '--to', join(folder, 'out.txt')])).stderr).toMatch(/End it in/);
});

it('imports every real card, twice, into one character each', async ({ skip }) => {
  const cards = sharedData('cards');
  skip(!cards, 'the shared cards are absent');
  const files = readdirSync(cards, { recursive: true })
    .filter((name) => /\.(json|png|yaml|byaf)$/.test(name))
    .map((name) => fileWith(name, readFileSync(join(cards, name))));
  const { call } = await appWithGil(scratch());
  const rows = await call('characters.import', { files });
  expect(rows.filter(({ error }) => error).map(({ file }) => file)).toEqual([join('byaf', 'v4.png')]);
  expect(await call('characters.import', { files })).toEqual(rows);
  for (const { id: character } of rows.filter(({ id }) => id)) {
    expect((await call('characters.prompt', { character, message: 'Hello' })).text).not.toMatch(
      /\{\{(char|user)\}\}|<BOT>/i,
    );
  }
});
