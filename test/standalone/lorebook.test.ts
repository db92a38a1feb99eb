import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { characterFromCard } from '../../src-main/characters/character';
import { findLore } from '../../src-main/characters/lore-search';
import { fillMacros } from '../../src-main/characters/macros';
import { conversationFor } from '../../src-main/characters/prompt';
import { passagesOf } from '../../src-main/characters/sentences';
import { words } from '../../src-main/characters/words';
import { partsOf } from '../../src-main/tuning/message-parts';

const knowing = (entries, book = {}) =>
  characterFromCard('id', { data: { name: 'Gil', description: 'A ferryman.', character_book: { ...book, entries } } });

function remembered(character, message, history = []) {
  const [note] = conversationFor(character, history, message).turn;
  return note.role === 'system' ? note.content.replace('You remember: ', '').split('\n') : [];
}
const isActive = (entry, message, history, book) =>
  remembered(knowing([{ content: 'Secret tunnel.', ...entry }], book), message, history).length > 0;

describe('macros', () => {
  it.each([
    ['{{Char}}, <BOT> and <char> meet {{USER}}', 'Gil, Gil and Gil meet Player'],
    ['a{{// note}}b{{comment: note}}c{{hidden_key:door}}d', 'abcd'],
    ['{{reverse:{{char}}}}', 'liG'],
    ['{{random:a\\,b}} {{pick::only}} {{roll:d1}}', 'a,b only 1'],
    ['{{unknown}} {{roll:lots}} {{ open', '{{unknown}} {{roll:lots}} {{ open'],
    ['{{{char}}}', '{Gil}'],
  ])('%s', (text, filled) => expect(fillMacros(text, { name: 'Gil' })).toBe(filled));

  it('draw anew on each turn for random and roll, but not for pick', () => {
    const draws = (text) =>
      new Set([...Array(60).keys()].map((turn) => fillMacros(text, { name: '', turn: `${turn}` })));
    expect(draws('{{random:a,b,c}}')).toEqual(new Set('abc'));
    expect(draws('{{roll:4}}')).toEqual(new Set('1234'));
    expect(draws('{{pick:a,b,c}}').size).toBe(1);
  });

  it('use the nickname', () => {
    const data = { name: 'Gilbert Harrup', nickname: 'Gil', description: '{{char}} rows.' };
    expect(characterFromCard('id', { data }).description).toBe('Gil rows.');
  });

  it('leave text that has none as it is, however its braces fall', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom('{', '}', '{{', '}}', 'x', '$&'), maxLength: 60 }), (text) => {
        expect(fillMacros(text, { name: 'Gil' })).toBe(text);
      }),
    );
  });
});

describe('a lore entry', () => {
  const earlier = [{ message: 'the cellar?', reply: 'Mind the stair.' }];
  it.each([
    [{ keys: ['cellar'] }, 'Any CELLARS here?', true],
    [{ keys: ['art'] }, 'where do I start', false],
    [{ keys: ['cellar'], extensions: { match_whole_words: true } }, 'any cellars', false],
    [{ keys: ['灯台'] }, 'あの灯台は', true],
    [{ keys: ['cellar'] }, 'is there a secret tunnel', false],
    [{ keys: ['cellar'], extensions: { vectorized: true } }, 'is there a secret tunnel', true],
    [{ keys: ['cellar'], enabled: false }, 'cellar', false],
    [{ keys: ['Rose'], case_sensitive: true }, 'a rose', false],
    [{ keys: ['cellar'], selective: true, secondary_keys: ['key'] }, 'cellar', false],
    [{ keys: ['cellar'], selective: true, secondary_keys: ['key'] }, 'cellar key', true],
    [{ keys: ['cellar'], selective: false, secondary_keys: ['key'] }, 'cellar', true],
    [
      { keys: ['cellar'], selective: true, secondary_keys: ['key'], extensions: { selectiveLogic: 2 } },
      'cellar key',
      false,
    ],
    [{ keys: ['(?<=wine )cel+ar'], use_regex: true }, 'Wine cellar', true],
    [{ keys: ['/^go \\w+$/'] }, 'go down', true],
    [{ keys: ['c++'], use_regex: true }, 'c++', false],
    [{ keys: ['c++'], use_regex: true, extensions: { position: 0 } }, 'c++', true],
    [{ keys: ['cellar'], content: '@@dont_activate\nx' }, 'cellar', false],
    [{ keys: ['cellar'], content: '@@exclude_keys rats, mice\nx' }, 'cellar mice', false],
    [{ keys: ['cellar'], content: '@@odd\n@@@activate_only_after 2\nx' }, 'cellar', false],
    [{ keys: ['cellar'], content: '@@scan_depth 1\n@@@activate_only_after 2\nx' }, 'cellar', true],
  ])('%j on "%s" is active: %s', (entry, message, active) => expect(isActive(entry, message)).toBe(active));

  it('looks as far back as the scan depth', () => {
    const at = (key, scan_depth) => isActive({ keys: [key] }, 'well?', earlier, { scan_depth });
    expect([at('stair', ''), at('cellar', ''), at('cellar', 3), at('stair', 1), at('well', 0)]).toEqual([
      true,
      false,
      true,
      false,
      false,
    ]);
  });

  it('brings in another only under recursion, by a hidden key too, and shows no decorator', () => {
    const entries = [
      { keys: ['cellar'], content: '@@depth 4\nDamp.{{hidden_key:rats}}', insertion_order: 2 },
      { keys: ['rats'], content: 'They nest in the cellar.', insertion_order: 1 },
    ];
    expect(remembered(knowing(entries), 'cellar')).toEqual(['Damp.']);
    expect(remembered(knowing(entries, { recursive_scanning: true }), 'cellar')).toEqual([
      'They nest in the cellar.',
      'Damp.',
    ]);
  });

  it('gives way to higher priorities when the budget is short', () => {
    const entries = [1, 3, 2].map((priority) => ({ keys: ['mill'], priority, content: String(priority).repeat(40) }));
    expect(remembered(knowing(entries, { token_budget: 25 }), 'mill').map((text) => text[0])).toEqual(['3', '2']);
  });

  it('stands on its side of the description when it is constant', () => {
    const { profile } = knowing([
      { constant: true, content: 'After.' },
      { constant: true, content: 'Before.', position: 'before_char', use_regex: true },
    ]);
    expect(profile).toMatch(/Before\.\s+A ferryman\.\s+After\./);
  });

  it('is not checked by the gate while its conditions fail', () => {
    const gil = knowing([{ keys: ['cellar'], content: '@@activate_only_after 1\nSecret tunnel.' }]);
    expect([findLore(gil, 'cellar'), findLore(gil, 'cellar', earlier)?.content]).toEqual([undefined, 'Secret tunnel.']);
  });

  it('with a key that would never finish matches nothing, and the others still work', () => {
    const hostile = Array.from({ length: 2000 }, (_, n) => ({ keys: [`/(a+)+${n}$/`], content: 'Never.' }));
    expect(remembered(knowing([...hostile, { keys: ['mill'], content: 'Fine.' }]), `${'a'.repeat(60)}! mill`)).toEqual([
      'Fine.',
    ]);
  });
});

describe('cutting text', () => {
  const prose = fc.string({
    unit: fc.constantFrom('word ', 'Mr. ', 'end. ', '\n', '*nods* ', 'x', '“Hi!” '),
    maxLength: 200,
    size: 'max',
  });

  it('into passages loses nothing, and gives true places', () => {
    fc.assert(
      fc.property(prose, fc.integer({ min: 5, max: 200 }), (text, size) => {
        const passages = passagesOf(text, size);
        expect(
          passages
            .map((passage) => passage.text)
            .join('')
            .replace(/\s/g, ''),
        ).toBe(text.replace(/\s/g, ''));
        for (const passage of passages) {
          expect(text.slice(passage.start, passage.end)).toBe(passage.text);
          expect(passage.text.length).toBeLessThanOrEqual(size * 2);
        }
      }),
    );
  });

  it('into parts for the gate keeps every word, in a few parts that are not empty', () => {
    fc.assert(
      fc.property(
        prose.filter((text) => text.trim()),
        (text) => {
          const parts = partsOf(text);
          expect(parts.length).toBeLessThanOrEqual(8);
          expect(parts.every((part) => part.trim())).toBe(true);
          const kept = words(parts.join(' '));
          expect(words(text).every((word) => kept.splice(0, kept.indexOf(word) + 1).length > 0)).toBe(true);
        },
      ),
    );
  });
});
