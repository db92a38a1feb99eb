import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { z } from 'zod';
import { VectorDocument } from '../../src-main/store/vector-document';
import { Workspace } from '../../src-main/store/workspace';
import { commandLine } from '../support/command-line';
import { fixture, readJson, scratchFolders } from '../support/places';

const scratch = scratchFolders(afterAll);

async function withGil() {
  const home = scratch();
  const offbook = commandLine(home);
  const [{ id }] = await offbook.json('character', 'import', fixture('ferryman.card.json'));
  const write = (json) => {
    const path = join(scratch(), 'file.json');
    writeFileSync(path, JSON.stringify(json));
    return path;
  };
  return {
    offbook,
    id,
    write,
    workspace: new Workspace(join(home, 'workspace')),
    folder: join(home, 'workspace', 'characters', id),
  };
}

it('imports the good cards of a batch whole, once each, and reports the bad', async () => {
  const { offbook, id, write, workspace } = await withGil();
  const namesake = { spec: 'chara_card_v2', odd: [1], data: { name: 'Gil Harrup', extensions: { depth: 4 } } };
  const { code, stdout } = await offbook.run([
    'character',
    'import',
    write([]),
    'missing.json',
    fixture('ferryman.card.json'),
    write(namesake),
    '--json',
  ]);
  const results = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(results.map(({ error }) => error)).toEqual([
    expect.stringMatching(/file.json/),
    expect.stringMatching(/no file/),
    undefined,
    undefined,
  ]);
  expect(results[2].id).toBe(id);
  expect(await workspace.readCard(results[3].id)).toEqual(namesake);
  expect((await offbook.run(['pin', 'list', 'Gil Harrup'])).stderr).toMatch(/More than one character.*Use an id/);
});

it('knows a card saved in another key order, and replaces one without losing its queries', async () => {
  const { offbook, id, write, workspace } = await withGil();
  const card = readJson(fixture('ferryman.card.json'));
  const reordered = { ...card, data: Object.fromEntries(Object.entries(card.data).reverse()) };
  expect(await offbook.json('character', 'import', write(reordered))).toMatchObject([{ id }]);
  await offbook.json('queries', 'import', id, write({ fake: ['Is it so?'] }));
  await offbook.json('character', 'import', write({ ...card, data: { name: 'Old Gil' } }), '--replace', id);
  expect(await workspace.listCharacters()).toMatchObject([{ id, name: 'Old Gil' }]);
  expect(await workspace.queries(id).read()).toHaveLength(1);
});

it("refuses another character's queries", async () => {
  const { offbook, write } = await withGil();
  await offbook.json('character', 'import', write({ spec: 'chara_card_v2', data: { name: 'Ann' } }));
  const { stderr } = await offbook.run(['queries', 'import', 'Ann', fixture('ferryman.queries.json')]);
  expect(stderr).toMatch(/queries of Gil Harrup, not of Ann/);
});

it('adds nothing on a second import, and takes a new label without losing the evidence', async () => {
  const { offbook, id, write, workspace } = await withGil();
  expect(await offbook.json('queries', 'import', id, fixture('ferryman.queries.json'))).toEqual({
    added: 68,
    updated: 0,
  });
  expect(await offbook.json('queries', 'import', id, fixture('ferryman.queries.json'))).toEqual({
    added: 0,
    updated: 0,
  });
  const before = (await workspace.queries(id).read()).find(({ kind }) => kind === 'absent');
  expect(
    await offbook.json(
      'queries',
      'import',
      id,
      write({ fake: [{ question: before.question, before: before.before }] }),
    ),
  ).toEqual({
    added: 0,
    updated: 1,
  });
  expect(await workspace.queries(id).read()).toContainEqual({ ...before, kind: 'fact', response: '' });
});

it('keeps queries in bounded shards, and adds to a set without touching its files', async () => {
  const { offbook, id, write, folder } = await withGil();
  const shards = () => readdirSync(join(folder, 'queries')).map((name) => readJson(join(folder, 'queries', name)));
  await offbook.json(
    'queries',
    'import',
    id,
    write({ answerable: Array.from({ length: 450 }, (_, n) => `Fare for ${n}?`) }),
  );
  const before = shards();
  expect(before.map(({ queries }) => queries.length).sort()).toEqual([200, 200, 50]);
  await offbook.json('queries', 'import', id, write({ fake: ['One more?'] }));
  expect(shards()).toEqual(expect.arrayContaining(before));
});

it('loses nothing when the studio and several commands write at once', async () => {
  const { offbook, id, write, workspace } = await withGil();
  const studio = await offbook.studio();
  const { origin, hash } = new URL(studio.url);
  const pinInStudio = (message) =>
    fetch(`${origin}/call`, {
      method: 'POST',
      headers: { authorization: `Bearer ${hash.slice(1)}` },
      body: JSON.stringify({ name: 'pins.set', input: { character: id, message, kind: 'fact' } }),
    }).then((response) => response.text());

  let sent = 0;
  let finished = false;
  const commands = Promise.all(
    [1, 2, 3, 4].flatMap((n) => [
      offbook.json('pin', 'add', id, `command ${n}`, '--kind', 'fact'),
      offbook.json('queries', 'import', id, write({ fake: ['In every file', `Only in ${n}`] })),
    ]),
  ).finally(() => (finished = true));
  try {
    while (!finished) await Promise.all([pinInStudio(`studio ${sent++}`), pinInStudio(`studio ${sent++}`)]);
  } finally {
    studio.stop();
  }
  expect((await commands).reduce((sum, { added = 0 }) => sum + added, 0)).toBe(5);
  expect(await workspace.queries(id).readPins()).toHaveLength(sent + 4);
});

it.each([
  ['<<<<<<< HEAD', /pins.json is damaged/],
  ['{"format": 1, "queries": [{"id": 3}]}', /damaged \(queries\[0\].id/],
  ['{"format": 2, "other": []}', /newer Offbook/],
])('names a file that it cannot read, and leaves it alone: %s', async (content, cause) => {
  const { offbook, id, folder } = await withGil();
  writeFileSync(join(folder, 'pins.json'), content);
  expect(await offbook.run(['pin', 'add', id, 'hi', '--kind', 'fact'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(cause),
  });
  expect(readFileSync(join(folder, 'pins.json'), 'utf8')).toBe(content);
});

it('keeps one vector file for a document, and notices when it is damaged', async () => {
  const folder = scratch();
  const document = new VectorDocument(join(folder, 'a.json'), z.object({ vectors: z.string() }));
  await document.replace(Float32Array.of(1), () => ({}));
  const { vectors } = await document.replace(Float32Array.of(2, 3), () => ({}));
  expect(readdirSync(folder).sort()).toEqual([vectors, 'a.json']);
  expect((await document.readWithVectors()).floats).toEqual(Float32Array.of(2, 3));
  writeFileSync(join(folder, vectors), Buffer.alloc(8));
  await expect(document.readWithVectors()).rejects.toThrow(/missing or damaged/);
});
