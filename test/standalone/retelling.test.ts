import { expect, it } from 'vitest';
import { characterFromCard } from '../../src-main/characters/character';
import { mentions } from '../../src-main/characters/names';
import { retell } from '../../src-main/characters/retelling';
import { evidenceIn, gatherMaterial } from '../../src-main/conflicts/generation/facts';
import { asClause } from '../../src-main/conflicts/generation/phrasing';
import { correctionFor, truthFor } from '../../src-main/tuning/correction';

const from = (name, data) => characterFromCard('id', { data: { name, ...data } });
/** Stands for a model that is no help, which leaves what the rules alone can do. */
const silent = { ask: async () => undefined };

it.each([
  ['Jim Hawkins', 'Then Hawkins ran.', true],
  ['Jim Hawkins', 'Mrs. Hawkins fainted.', false],
  ['Harry Potter', "It was James Potter's cloak.", false],
  ['Long John Silver', 'John Trelawney paid in silver.', false],
  ['Geralt of Rivia', 'Rivia is small.', false],
  ['silver', 'Silver sang.', true],
  ['林黛玉', '那天林黛玉去了花园。', true],
])('%s in "%s": %s', (name, text, found) => expect(mentions(from(name), text)).toBe(found));

it.each([
  ['Orla Finch now carries a lamp.', 'I now carry a lamp.', 'You now carry a lamp.'],
  ['Orla was born in Karsk.', 'I was born in Karsk.', 'You were born in Karsk.'],
  ["Orla's aunt has Orla’s boat.", 'My aunt has my boat.', 'Your aunt has your boat.'],
  ['Orla and the Red Queen rowed home.', 'The Red Queen and I rowed home.', 'You and the Red Queen rowed home.'],
  ['In May, Orla was ill.', 'In May, I was ill.', 'In May, you were ill.'],
  ['The mill burned.', 'The mill burned.', 'The mill burned.'],
  ['Orla sings and dances.', undefined, undefined],
  ['Orla somehow sings.', undefined, undefined],
])('retells "%s" by rule, or not at all', async (text, first, second) => {
  const as = (person) => retell(silent, from('Orla Finch'), text, person);
  expect([await as('first'), await as('second')]).toEqual([first, second]);
});

it("corrects from the description, but never with somebody else's sentence", async () => {
  const gil = from('Gil', {
    description:
      'Gil is a cook. He smokes a pipe. He keeps a parrot. She is two hundred years old. His son is Col. He rows a skiff.',
  });
  const correct = (message) =>
    correctionFor(silent, gil, [], message, { retells: true, opening: 'No.', recall: truthFor('profile') });
  expect(await Promise.all(['You smoke cigars?', 'Twenty years old?', 'You row a barge?'].map(correct))).toEqual([
    'No. I smoke a pipe.',
    undefined,
    undefined,
  ]);
});

it('corrects in the first person from a card that says "you"', async () => {
  const orla = from('Orla', { description: 'You are a smith. You were born in Karsk with your twin.' });
  const rejection = { retells: true, opening: 'No.', recall: truthFor('profile') };
  expect(await correctionFor(silent, orla, [], 'Born in Rome?', rejection)).toBe(
    'No. I was born in Karsk with my twin.',
  );
});

it("takes only the character's own absence for an event that it missed", () => {
  const entries = [
    'The mill burned. Orla was away, and only heard of it.',
    'Goblins came. The miller was away, so Orla fought alone.',
  ];
  const orla = from('Orla', { character_book: { entries: entries.map((content) => ({ content })) } });
  expect(gatherMaterial(orla, new Map()).map(({ origin }) => origin)).toEqual(['missed', 'lore']);
});

it('backs a fact with the sentences that hold it, not with the one that holds the name', () => {
  const card = 'Long John Silver is a pirate. He has one leg. His parrot? It is green.';
  expect(evidenceIn(card, 'Long John Silver has one leg.', 'Long John Silver')).toBe('He has one leg.');
  expect(evidenceIn(card, 'The parrot is green.', 'Long John Silver')).toBe('His parrot? It is green.');
  expect(asClause('Dr. Livesey left.', card)).toBe('Dr. Livesey left');
});
