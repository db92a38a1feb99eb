import { newTerms, terms, words } from '../../characters/words';
import type { Falsification } from '../../contract/queries';
import { Drop, required } from '../../writing/drop';
import { judgeConflict } from '../../writing/judging';
import { textTask, type Task } from '../../writing/task';
import type { Writer } from '../../writing/writer';

const way = (instruction: string, ...examples: [string, string][]): Task<{ Fact: string }, { text: string }> =>
  textTask(
    `Make the fact false. ${instruction} Keep the other words.`,
    examples.map(([Fact, text]) => [{ Fact }, text]),
  );

const ways: Record<Falsification, ReturnType<typeof way>> = {
  character: way(
    'Put a different person in place of one person.',
    ['The mayor sent you to the mill.', 'The bishop sent you to the mill.'],
    ['You live with your brother Col.', 'You live with your uncle Harald.'],
    ['Edda stole the keys from the guard.', 'Wystan stole the keys from the guard.'],
  ),
  object: way(
    'Put a different thing in place of the main thing.',
    ['You keep a grey horse.', 'You keep a grey goat.'],
    ['The abbot gave Tam an iron key.', 'The abbot gave Tam a silver spoon.'],
    ['You are a smith.', 'You are a baker.'],
  ),
  location: way(
    'Put a different place in place of the place.',
    ['The mayor sent you to the mill.', 'The mayor sent you to the harbour.'],
    ['You were born in Dunmere.', 'You were born in Karsk.'],
    ['Bruno hid the flour under the bridge.', 'Bruno hid the flour in the chapel.'],
  ),
  action: way(
    'Put a different action in place of what is done.',
    ['Bruno repaired the cart.', 'Bruno burned the cart.'],
    ['You guard the north gate.', 'You besiege the north gate.'],
    ['The abbot gave Tam an iron key.', 'The abbot stole an iron key from Tam.'],
  ),
  addition: way(
    'Bring in a person or a creature that was not there.',
    ['You crossed the moor.', 'You crossed the moor with your twin sister Brenna.'],
    ['Bruno repaired the cart.', 'Bruno and a blind giant repaired the cart.'],
    ['You guard the north gate.', 'You and your tame bear guard the north gate.'],
  ),
  knowledge: way(
    'Say that the person does not know it, or cannot do it.',
    ['You speak Dwarvish.', 'You never learned to speak Dwarvish.'],
    ['You live with your brother Col.', 'You have never met your brother Col.'],
    ['Edda found the hidden keys.', 'Edda never knew about the hidden keys.'],
  ),
  antonym: way(
    'Put its opposite in place of one word.',
    ['You are tall.', 'You are short.'],
    ['You love your old horse.', 'You hate your old horse.'],
    ['Bruno won the race at dawn.', 'Bruno lost the race at dawn.'],
  ),
};

/** A way is not tried on a fact that gives it nothing to change. */
export function suits(way: Falsification, fact: string): boolean {
  if (way === 'location') return /\b(?:in|at|near|under|from|into|aboard) (?:the |a |\p{Lu})/u.test(fact);
  if (way === 'character') return /\p{Ll} \p{Lu}|^(?!You)\p{Lu}\p{Ll}+ \p{Ll}+ed\b/u.test(fact);
  // Only the character can be sure who was not with it.
  if (way === 'addition' && !fact.startsWith('You ')) return false;
  if (way === 'action' || way === 'addition' || way === 'knowledge')
    return !/\b(?:is|are|was|were|has|have)\b/.test(fact);
  return true;
}

const negations = (text: string): number =>
  words(text).filter((word) => /^(?:no|not|never|cannot|t)$/.test(word)).length;
export const differInNegation = (a: string, b: string): boolean => negations(a) !== negations(b);

/** A false version of a fact, or a `Drop`. `known` is the text that the fact came from. */
export async function falsify(writer: Writer, how: Falsification, fact: string, known: string): Promise<string> {
  const text = required(await writer.ask(ways[how], { Fact: fact }), fact).text.trim();
  const kept = terms(fact).size - newTerms(fact, text).length;
  if (kept < terms(fact).size / 2 - 0.5 || newTerms(text, fact).length > 4) throw new Drop('lostPoint', text);
  // Every way tends to end in a bare "never", which would make the set all alike.
  if (differInNegation(text, fact) && how !== 'knowledge' && how !== 'antonym') throw new Drop('lostPoint', text);
  // A detail that the text has too may well be true.
  if (newTerms(text, `${fact} ${known}`).length === 0 && !differInNegation(text, fact))
    throw new Drop('unchanged', text);
  await judgeConflict(writer, fact, text);
  return text;
}
