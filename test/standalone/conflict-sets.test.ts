import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { characterFromCard } from '../../src-main/characters/character';
import { findPin } from '../../src-main/conflicts/conflict-set';
import { parseConflictSet, parseMessages, queryId } from '../../src-main/conflicts/roleref-file';
import { placeQueries } from '../../src-main/conflicts/splits';
import { OffbookError } from '../../src-main/contract/errors';
import { kinds } from '../../src-main/contract/queries';
import { parseJson } from '../../src-main/store/input-files';
import { fixture, readJson } from '../support/places';

const parse = (json) => parseConflictSet(json, 'Gil', 'set.json');
const row = { question: 'Got a phone?', response: 'A what?', evidence: '' };

describe('reading a conflict set', () => {
  it.each([
    ['our kind names', { Gil: { setting: [row] } }],
    [
      'other spellings',
      { Gil: { 'Out Series': [{ Question: ' Got a phone?\r\n', RESPONSE: 'A what?', evidence: null }] } },
    ],
    ['no character level', { out_series: [row] }],
    ['empty and repeated rows', { Gil: { out_series: [{}, { question: ' ' }, null, row, row], fake: [] } }],
    ['several characters', { Ann: { fake: [{ question: 'x' }] }, ' gil': { out_series: [row] } }],
  ])('gives the same with %s', (_name, json) => {
    expect(parse(json)).toEqual([{ id: queryId(row), kind: 'setting', ...row }]);
  });

  it.each([
    [{ Gil: { nonsense: [row] } }, /unknown kind "nonsense"/],
    [{ Gil: { fake: [row, { response: 'No.' }] } }, /Entry 2 of "fake".*question/],
    [{ Gil: { fake: [row], answerable: [row] } }, /both fact and answerable/],
    [{ Ann: {}, Bo: {} }, /Ann, Bo, but none for Gil/],
    [{ Gil: { fake: [{ question: 'x'.repeat(8001) }] } }, /8000/],
    [{ Gil: {} }, /no queries/],
  ])('names what is wrong with bad file %#', (json, cause) => {
    expect(() => parse(json)).toThrow(cause);
  });

  it('keeps fields that it has no use for', () => {
    expect(parse({ fake: [{ ...row, fake_method: 'swap' }] })[0].extra).toEqual({ fake_method: 'swap' });
  });

  it('takes a plain list of messages for checking, repeats and all', () => {
    expect(parseMessages(['hi', { question: 'hi' }], 'Gil', 'f').map(({ question }) => question)).toEqual(['hi', 'hi']);
  });

  it('answers any JSON with queries or a plain refusal', () => {
    const nearlyRight = fc.dictionary(
      fc.constantFrom(...kinds, '__proto__'),
      fc.array(fc.oneof(fc.jsonValue(), fc.record({ question: fc.jsonValue() }))),
    );
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), nearlyRight), (json) => {
        try {
          return parse(json).every(({ question }) => question.trim() !== '');
        } catch (error) {
          return error instanceof OffbookError;
        }
      }),
      { numRuns: 500 },
    );
  });

  it('accepts a byte-order mark, and refuses other encodings and deep nesting', () => {
    expect(parseJson(Buffer.from('\uFEFF["é"]'), 'f')).toEqual(['é']);
    expect(() => parseJson(Buffer.from('["é"]', 'latin1'), 'f')).toThrow(/not JSON in UTF-8/);
    expect(() => parseJson(Buffer.from('['.repeat(5000) + ']'.repeat(5000)), 'f')).toThrow(/nested more than 64/);
  });
});

describe('splits', () => {
  const character = characterFromCard('w', readJson(fixture('../resources/sample/character.json')));
  const queries = parseConflictSet(readJson(fixture('../resources/sample/queries.json')), character.name, 'sample');

  it('give every kind about its share of every split', () => {
    const placed = placeQueries(character, [], queries);
    for (const kind of kinds) {
      const ofKind = placed.filter((query) => query.kind === kind);
      for (const [split, share] of Object.entries({ train: 0.6, validation: 0.2, test: 0.2 })) {
        expect(Math.abs(ofKind.filter((query) => query.split === split).length / ofKind.length - share)).toBeLessThan(
          0.11,
        );
      }
    }
  });

  it('keep the queries about one event together, however they arrive', () => {
    fc.assert(
      fc.property(fc.subarray(queries), (first) => {
        const earlier = placeQueries(character, [], first);
        const placed = [
          ...earlier,
          ...placeQueries(
            character,
            earlier,
            queries.filter((query) => !first.includes(query)),
          ),
        ];
        for (const { content } of character.lore) {
          expect(
            new Set(placed.filter(({ evidence }) => evidence && content.includes(evidence)).map(({ split }) => split))
              .size,
          ).toBe(1);
        }
      }),
      { numRuns: 15 },
    );
  });
});

it('finds a pin whatever the letter case, the final punctuation or the turn before', () => {
  const pin = { id: queryId({ question: 'Where’s your phone?' }) };
  expect(findPin([pin], { question: "where's your\u00a0 phone", before: { message: 'hi', reply: 'Hello.' } })).toBe(
    pin,
  );
  expect(findPin([pin], { question: 'Where’s your bone?' })).toBeUndefined();
});
