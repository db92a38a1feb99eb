import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { characterFromCard } from '../../src-main/characters/character';
import { findPin } from '../../src-main/conflicts/conflict-set';
import { readConflictFile } from '../../src-main/conflicts/files/read';
import { queryId } from '../../src-main/conflicts/query-id';
import { placeQueries } from '../../src-main/conflicts/splits';
import { kinds } from '../../src-main/contract/queries';
import { fixture, readJson } from '../support/places';

describe('splits', () => {
  const character = characterFromCard('w', readJson(fixture('../resources/sample/character.json')));
  const file = fixture('../resources/sample/queries.json');
  const { queries } = readConflictFile(file, readFileSync(file), character.name);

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
