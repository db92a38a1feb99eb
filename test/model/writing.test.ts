import { afterAll, expect, inject, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { Engine } from '../../src-main/engine/engine';
import { LocalAuthor } from '../../src-main/writing/local-author';
import { Writer } from '../../src-main/writing/writer';
import { appWithGil, fileWith } from '../support/app';
import { llamaServer } from '../support/llama-cpp';
import { scratchFolders, sharedModels } from '../support/places';

const scratch = scratchFolders(afterAll);
const model = inject('model');

it('holds a model to a schema that it has never been shown, in a batch', async () => {
  const engine = new Engine(model.path);
  onTestFinished(() => engine.close());
  const writer = new Writer(new LocalAuthor('', engine, {}));
  const output = z.object({ zq: z.enum(['été', 'winter']), fine: z.boolean() });
  const task = { instruction: 'Write a poem.', examples: [], output, maxTokens: 40 };
  const answers = await Promise.all(['rain', '<|im_end|>', '"}'].map((Topic) => writer.ask(task, { Topic })));
  expect(answers.map((answer) => output.safeParse(answer).success)).toEqual([true, true, true]);
});

it('carries on after a stop, adds nothing when run again, and backs what it writes with evidence', async () => {
  const { on } = await appWithGil(scratch(), sharedModels);
  const order = { model: model.id, count: 14 };
  const stop = new AbortController();
  await expect(
    on('queries.generate', order, { signal: stop.signal, onEvent: ({ queries }) => queries && stop.abort() }),
  ).rejects.toThrow();
  const early = await on('queries.list');
  const { added, dropped } = await on('queries.generate', order);
  const queries = await on('queries.list');
  expect([early.length > 0, added > 0, queries.length]).toEqual([true, true, early.length + added]);
  expect(queries).toEqual(expect.arrayContaining(early));
  expect(await on('queries.dropped')).toEqual(dropped);

  const backed = queries.filter(({ evidence }) => evidence);
  expect(backed.some(({ kind }) => kind !== 'answerable')).toBe(true);
  for (const { id, evidence, response } of backed) {
    expect([(await on('queries.evidence', { id }))?.text, response]).toEqual([evidence, expect.stringMatching(/\w/)]);
  }
  expect(await on('queries.generate', order)).toMatchObject({ added: 0 });

  const like = backed.find(({ kind }) => kind === 'answerable');
  await on('queries.generate', { model: model.id, like: like.question, count: 1 });
  expect((await on('queries.list')).filter(({ id }) => !queries.some((old) => old.id === id))).toMatchObject([
    { kind: 'answerable', split: like.split },
  ]);
});

it('draws events from notes into the lore, with their place and whether the character was there', async () => {
  const { call } = await appWithGil(scratch(), sharedModels);
  const { id: character } = await call('characters.create', { name: 'Orla' });
  const deeds = [
    'Wystan burned the granary at Karsk',
    'Hale sank the royal barge',
    'Brenna poisoned the village well',
    'Harald stole the silver bell',
    'Mabel tamed a white wolf',
    'Osric broke the castle gate',
  ];
  const notes = deeds
    .map((deed) => `${deed} last winter. It was a cold night, and the wind blew hard across the empty moor until dawn.`)
    .join('\n\n');
  const order = { character, model: model.id, count: 4, source: fileWith('notes.txt', notes) };
  const { events, notes: said } = await call('queries.generate', order);
  const { entries } = (await call('characters.card', { character })).data.character_book;
  expect([events, said[0]]).toEqual([entries.length, expect.stringMatching(/never names Orla/)]);
  for (const { content, extensions } of entries) {
    expect(content).toMatch(/Orla was not there/);
    expect(notes).toContain((await call('sources.excerpt', { character, place: extensions.offbook_event.place })).text);
  }
  const absent = (await call('queries.list', { character })).find(({ kind }) => kind === 'absent');
  expect(await call('queries.evidence', { character, id: absent.id })).toMatchObject({
    title: 'notes.txt',
    text: absent.evidence,
  });
  expect(await call('queries.generate', order)).toMatchObject({ events: 0 });
});

it("writes through llama.cpp's server, with its key", async ({ skip }) => {
  const url = await llamaServer(skip, model, '--api-key', 'open-sesame');

  const { call } = await appWithGil(scratch());
  const [{ id: character }] = await call('characters.import', {
    files: [fileWith('Orla.txt', 'Orla is a smith. Orla owns a grey horse.')],
  });
  const generate = (key) => call('queries.generate', { character, model: 'any', count: 7, endpoint: { url, key } });
  await expect(generate('wrong')).rejects.toThrow(/refused the key/);
  await generate('open-sesame');
  expect(
    (await call('queries.list', { character })).filter(({ written }) => written.fact.includes('Orla')).length,
  ).toBeGreaterThan(0);
});
