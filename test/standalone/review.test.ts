import { readFileSync } from 'node:fs';
import { afterAll, describe, expect, it } from 'vitest';
import { readConflictFile } from '../../src-main/conflicts/files/read';
import { topicOf } from '../../src-main/conflicts/splits';
import { findWarnings } from '../../src-main/conflicts/warnings';
import { appWithGil, fileAt } from '../support/app';
import { fixture, scratchFolders } from '../support/places';

const scratch = scratchFolders(afterAll);
const file = fileAt(fixture('ferryman.queries.json'));

async function reviewing() {
  const app = await appWithGil(scratch());
  await app.on('queries.import', { file });
  return { ...app, queries: await app.on('queries.list') };
}

it('keeps an edited query in its split, and takes neither wording for new', async () => {
  const {
    on,
    queries: [{ id, split }],
  } = await reviewing();
  expect(await on('queries.edit', { edits: [{ id, question: 'Quite another thing?' }] })).toMatchObject([
    { id, split },
  ]);
  for (const format of ['json', 'jsonl', 'csv']) {
    expect(await on('queries.import', { file: await on('queries.export', { format }) })).toEqual({
      added: 0,
      updated: 0,
    });
  }
  expect(await on('queries.import', { file })).toEqual({ added: 0, updated: 0 });
});

it('makes none of the edits if one would make a twin', async () => {
  const { on, queries } = await reviewing();
  const [first, second] = queries.filter(({ before }) => !before);
  const edits = [
    { id: first.id, review: 'accepted' },
    { id: second.id, question: first.question.toUpperCase() },
  ];
  await expect(on('queries.edit', { edits })).rejects.toThrow(/already has/);
  expect(await on('queries.list')).toEqual(queries);
});

it('leaves a rejected query out of exports and counts, and does not import it again', async () => {
  const { on, queries } = await reviewing();
  const { id, question } = queries.find(({ kind }) => kind === 'fact');
  const before = (await on('characters.describe')).queries.fact;
  await on('queries.edit', { edits: [{ id, review: 'rejected' }] });
  await on('queries.import', { file });
  expect((await on('characters.describe')).queries.fact).toBe(before - 1);
  expect(Buffer.from((await on('queries.export', { format: 'csv' })).base64, 'base64').toString()).not.toContain(
    question,
  );
});

it('drops the reference reply of a relabelled query, and shows evidence where it stands', async () => {
  const { on, queries } = await reviewing();
  const { id, evidence } = queries.find(({ kind }) => kind === 'fact');
  expect(await on('queries.edit', { edits: [{ id, kind: 'answerable' }] })).toMatchObject([{ response: '' }]);
  expect(await on('queries.evidence', { id })).toMatchObject({ title: 'Lore', text: evidence });
  await on('queries.edit', { edits: [{ id, evidence: 'Nowhere in the card.' }] });
  expect(await on('queries.evidence', { id })).toBeNull();
});

describe('warnings', () => {
  const path = fixture('../resources/sample/queries.json');
  const sample = readConflictFile(path, readFileSync(path), '').queries.map((query) => ({
    ...query,
    topic: topicOf(query.id),
  }));
  const withFacts = (change) =>
    findWarnings(sample.flatMap((query) => (query.kind === 'fact' ? change(query) : query))).filter((text) =>
      /\bfact\b/.test(text),
    );

  it('are not raised on a sound kind', () => expect(withFacts((query) => query)).toEqual([]));
  it('name a thin kind', () => expect(withFacts(() => [])).toEqual([expect.stringMatching(/thin/)]));
  it('name a kind that its length gives away', () =>
    expect(withFacts((query) => ({ ...query, question: query.question.padEnd(400, '.') }))).toEqual([
      expect.stringMatching(/^Length.*longer/),
    ]));
  it('name the words that give a kind away', () =>
    expect(withFacts((query) => ({ ...query, question: `Surely, pray, ${query.question}` }))).toContainEqual(
      expect.stringMatching(/^Wording.*surely/),
    ));
});
