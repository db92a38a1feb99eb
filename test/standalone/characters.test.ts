import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { characterFromCard } from '../../src-main/characters/character';
import { parseCard } from '../../src-main/characters/library';
import { findLore } from '../../src-main/characters/lore-search';
import { conversationFor } from '../../src-main/characters/prompt';
import { spokenPart } from '../../src-main/characters/speech';
import { parseRemote } from '../../src-main/models/source';
import { planRejection } from '../../src-main/tuning/rejection';
import { markRejection } from '../../src-main/tuning/reply-checks';
import { replyText } from '../../src-main/tuning/reply-text';

const from = (data) =>
  characterFromCard('id', parseCard({ spec: 'chara_card_v2', data: { name: 'Gil', ...data } }, 'card'));
const flood = 'The spring flood tore the landing stage loose.';
const gil = from({
  description: 'Gil is the man who has poled the ferry for all of these years.',
  character_book: {
    entries: [
      { keys: ['flood'], content: flood },
      { keys: ['goat race'], content: 'A piebald goat won the harvest race.' },
      { keys: ['灯台'], content: '灯台は嵐で倒れた。' },
      { keys: ['treasure'], content: 'Secret.', enabled: false },
      { keys: [], content: 'The river is brown.', constant: true },
    ],
  },
});

describe('a card', () => {
  it('has its macros filled once, in any letter case, and its notes left out', () => {
    const { profile } = from({
      name: '$& {{user}}',
      description: '{{CHAR}} greets <user>.',
      system_prompt: 'Rhyme. {{original}}',
      creator_notes: 'private',
    });
    expect(profile).toContain('$& {{user}} greets Player.');
    expect(profile).toMatch(/^Rhyme\. You are/);
    expect(profile).not.toContain('private');
  });

  it('may have nulls, but needs a name', () => {
    expect(from({ description: null, character_book: null }).lore).toEqual([]);
    expect(() => from({ name: ' ' })).toThrow(/data.name: is empty/);
  });
});

describe('lore', () => {
  it.each([
    ['were you caught in the FLOODS?', flood],
    ['who fixed the landing stage', flood],
    ['あの灯台はどうなったの', '灯台は嵐で倒れた。'],
    ['lovely spring morning', undefined],
    ['where is the treasure', undefined],
  ])('for "%s"', (message, content) => {
    expect(findLore(gil, message)?.content).toBe(content);
  });

  it('follows the turn before, until the subject changes', () => {
    const before = { message: 'tell me about the flood', reply: 'It tore the landing stage loose.' };
    expect(findLore(gil, 'and you saw that?', [before])?.content).toBe(flood);
    expect(findLore(gil, 'who won the goat race', [before])?.keys).toEqual(['goat race']);
  });

  it('is shown for its turn only, unless it is constant', () => {
    const { context, turn } = conversationFor(gil, [{ message: 'the goat race?', reply: 'Aye.' }], 'and the flood?');
    expect(JSON.stringify(context)).toContain('The river is brown.');
    expect(JSON.stringify(context)).not.toMatch(/piebald|landing/);
    expect(turn[0].content).toContain(flood);
  });
});

describe('the spoken part of a reply', () => {
  it("has no name label and none of the player's lines", () => {
    expect(spokenPart(gil, ' Gil: Hop in.\nMind the gap.\nPlayer: Thanks', true)).toBe('Hop in.\nMind the gap.');
    expect(spokenPart({ name: 'Gil Harrup' }, '<think>hm</think>\nGil: Hop in.', true)).toBe('Hop in.');
  });

  it('only ever grows as text streams in', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom('Gil', ':', ' ', '\n', 'Play', 'er', 'x')), (pieces) => {
        const shown = pieces.map((_, count) => spokenPart(gil, pieces.slice(0, count + 1).join(''), false));
        shown.push(spokenPart(gil, pieces.join(''), true));
        return shown.every((text, n) => text.startsWith(shown[n - 1] ?? ''));
      }),
      { numRuns: 2000 },
    );
  });
});

describe('a rejection', () => {
  const directions = { layers: [3, 4], byKind: [1, 2, 3, 4].map((n) => Float32Array.of(n, n * 10)) };
  const recipe = {
    layers: [4],
    scale: 0.5,
    steeredTokens: 6,
    perKind: true,
    instruct: true,
    lorePlacement: 'note',
    stockOpening: true,
  };
  const plan = (character, strength, openings = {}) =>
    planRejection(character, directions, { recipe, strength, openings }, 'fact', 0);

  it("is its kind's direction, on the chosen layers, times the strength", () => {
    expect(plan(gil, 2).steering).toEqual({ layers: [4], vectors: Float32Array.of(30) });
    expect(plan(gil, 0)).toEqual({});
  });

  it.each([
    ['No.', ' A piebald goat won the race. I rode it to the moon.', 'No. A piebald goat won the race.'],
    ['No.', " The pig didn't win.", 'No.'],
    ['No.', ' It was no pig, it was a goat.', 'No. It was no pig, it was a goat.'],
    ['No.', ' A purple dragon from Mars won.', 'No.'],
    ['No.', ' As an AI I saw no race.', 'No.'],
    ['No.', ' Gil won the race.', 'No.'],
    ['No.', ' The goat won the', 'No.'],
    ['I never saw', ' any pig.', 'I never saw any pig.'],
    ['I never saw', '', 'I never saw…'],
  ])('after "%s" keeps of "%s" only a sentence that sticks to the card', (opening, generated, expected) => {
    const reply = (done) =>
      replyText(gil, { question: 'Did a pig win the goat race?' }, plan(gil, 1, { fact: opening }), generated, done);
    expect([reply(false), reply(true)]).toEqual([opening, expected]);
  });

  it("opens with the author's words, and with stock English ones only for a card in English", () => {
    expect(plan(gil, 1, { fact: 'Nay. ' }).opening).toBe('Nay.');
    expect(plan(gil, 1).opening).toMatch(/^No/);
    expect(
      plan(from({ description: 'Gil rudert seit dreißig Jahren die Fähre über den Fluss.' }), 1).opening,
    ).toBeUndefined();
  });

  it.each([
    ['No, it was a piebald goat.', 1],
    ["I don't know.", 0.5],
    ['Yes, a fine pig it was.', 0],
    ['No, as an AI I saw no piebald goat.', 0],
    ['No, it was a piebald goat, it was a piebald goat.', 0],
  ])('"%s" is marked %d', (reply, mark) => {
    expect(markRejection(reply, { question: 'A pig won the race?', response: 'No, a piebald goat won.' })).toBe(mark);
  });
});

it.each([
  ['owner/model.v2', { repository: 'owner/model.v2', revision: 'main' }],
  ['hf.co/owner/model:Q4_K_M', { repository: 'owner/model', quantisation: 'Q4_K_M' }],
  ['https://huggingface.co/owner/model/tree/v1/', { repository: 'owner/model', revision: 'v1' }],
  ['https://huggingface.co/owner/model/resolve/main/q/a%20b.gguf?download=true', { file: 'q/a b.gguf' }],
  ['https://huggingface.co/owner/model/blob/main/step-5/config.json', { folder: 'step-5' }],
  ['https://example.org/owner/model.gguf', { type: 'url' }],
  ['models/missing.gguf', undefined],
  ['../model', undefined],
])('understands the model source %s', (text, expected) => {
  expect(parseRemote(text)).toEqual(expected && expect.objectContaining(expected));
});
