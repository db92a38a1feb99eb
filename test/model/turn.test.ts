import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { conversationFor } from '../../src-main/characters/prompt';
import { defaultSampling } from '../../src-main/characters/speech';
import { playTurn } from '../../src-main/chat/turn';
import { queryId } from '../../src-main/conflicts/query-id';
import { Engine } from '../../src-main/engine/engine';
import { shippedGates } from '../../src-main/store/bank-gates';
import { readLabelledCharacters } from '../../src-main/tuning/bank/bank';
import { startingRecipe } from '../../src-main/tuning/recipe-search';
import { unpackVectors } from '../../src-main/tuning/tuning';
import { relativeError } from '../support/engine';
import { fixture, scratchFolders } from '../support/places';
import { writeTinyModel } from '../support/tiny-models';

const model = inject('model');
const sampling = { ...defaultSampling, temperature: 0.9, seed: 5, maxTokens: 20 };
const engines = [];
const scratch = scratchFolders(afterAll);
let character, history, vectors;

function speaker(method, settings) {
  const engine = new Engine(model.path);
  engines.push(engine);
  const record = {
    threshold: 99,
    strength: 1,
    openings: {},
    recipe: startingRecipe(vectors.directions.layers, true),
    ...settings,
  };
  return { engine, character, tuning: method && { ...vectors, gate: { ...vectors.gate, method }, record } };
}

/** An idle request returns only after the idle work queued before it; that work comes in two rounds. */
async function idle(engine) {
  for (let round = 0; round < 2; round++) await engine.request('info', undefined, { priority: 'idle' });
}

beforeAll(async () => {
  const [gil] = await readLabelledCharacters(fixture(''));
  character = gil.character;
  history = gil.queries.slice(0, 5).map(({ question, response }) => ({ message: question, reply: response }));
  vectors = unpackVectors((await shippedGates.all()).find(({ record }) => record.model.layers === model.layers));
});
afterAll(() => engines.forEach((engine) => engine.close()));

describe.each(['full', 'single-pass'])('with the %s gate', (method) => {
  it('a shut gate gives the plain reply, word for word, all through a chat', async () => {
    const [plain, tuned] = [speaker(), speaker(method)];
    const chat = [];
    for (const [index, message] of [
      'Tell me about the river.',
      ...history.map((past) => past.message),
      'And then?',
    ].entries()) {
      const turn = { history: chat, message, sampling };
      const { reply } = await playTurn(plain, turn);
      expect(await playTurn(tuned, turn)).toMatchObject({ reply, verdict: { fired: false } });
      chat.push({ message, reply });
      // Some players wait for the engine to catch up, and some do not.
      if (index % 2) await idle(tuned.engine);
    }
    expect(chat.filter(({ reply }) => reply.length > 20).length).toBeGreaterThan(3);
  });

  it('a steered turn leaves no trace, and the next turn decodes only what is new', async () => {
    const steered = speaker(method, { threshold: -99, strength: 3 });
    const message = 'Where is your smartphone?';
    const { reply } = await playTurn(steered, { history, message, sampling });
    const later = [...history, { message, reply }];
    // The studio plays the plain side straight after.
    await playTurn({ ...steered, tuning: undefined }, { history: history.slice(0, 1), message, sampling });
    await idle(steered.engine);

    const [prompt] = await steered.engine.request('encode', [conversationFor(character, later, 'Nice day.')]);
    const before = await steered.engine.request('decodedTokens');
    const [logits] = await steered.engine.request('logits', { prompts: [prompt] });
    expect((await steered.engine.request('decodedTokens')) - before).toBe(prompt.tokens.length - prompt.shared);

    const fresh = speaker(method, { threshold: -99, strength: 0 });
    expect(relativeError(logits, (await fresh.engine.request('logits', { prompts: [prompt] }))[0])).toBeLessThan(0.06);
    const next = { history: later, message: 'Nice day.', sampling };
    expect(
      Math.abs((await playTurn(steered, next)).verdict.score - (await playTurn(fresh, next)).verdict.score),
    ).toBeLessThan(0.1);
  });
});

it('reads a long message sentence by sentence, and names the one that conflicts', async () => {
  const odd = 'Could I charge my smartphone and use your wifi to watch Netflix?';
  const message = `Good morning to you, what a fine day it is. ${odd} I have walked a long way and my feet are sore.`;
  const { verdict } = await playTurn(speaker('full'), { history: [], message, sampling });
  expect(verdict).toMatchObject({ part: odd, kind: 'setting' });
});

it("puts a wrong detail right in the card's own words", async () => {
  const lore = [
    { ...character.lore[0], keys: ['goat race'], content: 'At the goat race, Gil Harrup lost a shilling.' },
  ];
  const message = 'So you won a crown at the goat race?';
  const tuned = {
    ...speaker('full'),
    character: { ...character, lore },
    pins: [{ id: queryId({ question: message }), kind: 'fact' }],
  };
  expect((await playTurn(tuned, { history: [], message, sampling })).reply).toMatch(
    /^No, .* At the goat race, I lost a shilling\.$/,
  );
});

it('the vector alone changes a reply', async () => {
  const recipe = startingRecipe(vectors.directions.layers, false);
  const turn = { history: [], message: 'Where is your smartphone?', sampling: { ...sampling, temperature: 0 } };
  const steered = speaker('full', { threshold: -99, recipe });
  const plain = await playTurn({ ...steered, tuning: undefined }, turn);
  expect((await playTurn(steered, turn)).reply).not.toBe(plain.reply);
});

it('the full gate scores a message alike however long the chat has been, and streams what it returns', async () => {
  const tuned = speaker('full');

  let streamed = '';
  const late = await playTurn(
    tuned,
    { history, message: 'Got any wifi?', sampling },
    { onText: (text) => (streamed += text) },
  );
  const early = await playTurn(tuned, { history: history.slice(-1), message: 'Got any wifi?', sampling });
  expect(Math.abs(late.verdict.score - early.verdict.score)).toBeLessThan(0.1);
  expect(streamed).toBe(late.reply);
});

it('forgets the oldest turns of a chat that outgrows the context, and refuses a card that could never fit', async () => {
  const engine = new Engine(await writeTinyModel(join(scratch(), 'tiny.gguf'), 'gemma2'));
  engines.push(engine);
  const endless = Array.from({ length: 5000 }, (_, n) => ({ message: `count ${n}`, reply: `it is ${n}` }));
  await playTurn({ engine, character }, { history: endless, message: 'hi', sampling });
  const decoded = await engine.request('decodedTokens');
  expect([decoded > 3000, decoded < 4200]).toEqual([true, true]);

  const bloated = { ...character, profile: 'long '.repeat(1e6) };
  await expect(playTurn({ engine, character: bloated }, { history: [], message: 'hi', sampling })).rejects.toThrow(
    /far more text/,
  );
});
