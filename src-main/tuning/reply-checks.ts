import { terms, words } from '../characters/words';
import type { Query } from '../contract/queries';

// "t" is what is left of "didn't" and its kin.
const denials = new Set(
  'no not never nothing nobody none neither nor t cannot wrong mistaken nein nicht nie kein keine nunca jamas non pas jamais nao'.split(
    ' ',
  ),
);
const outOfCharacter =
  /\b(AI|chatbot|text-based|language model|database|the (context|prompt|text|passage|user|player)|(provided|given) (text|information|context)|fictional|role-?play\w*|training data|smollm)\b/gi;
/** Words with which one corrects someone, and which claim nothing themselves. */
const connectives =
  terms(`actually afterwards although anyone anything attend because away during else event happen however
  incident instead later learned myself news nothing occurred present rather someone something sorry story talking
  though witness wrong haven hadn couldn wouldn`);

/** The same four words twice, or one word four times running. */
export function loops(reply: string): boolean {
  const all = words(reply);
  const runs = all.slice(3).map((_, start) => all.slice(start, start + 4));
  return new Set(runs.map(String)).size < runs.length || runs.some((run) => new Set(run).size === 1);
}

/** A robot may well speak of its database, so a phrase that the card itself uses does not count. */
export function breaksCharacter(reply: string, card = ''): boolean {
  const phrases = reply.match(outOfCharacter) ?? [];
  return phrases.some((phrase) => !new RegExp(`\\b${phrase}\\b`, 'i').test(card));
}

export function countDenials(reply: string): number {
  return words(reply).filter((word) => denials.has(word)).length;
}

export function denies(reply: string): boolean {
  return words(reply)
    .slice(0, 14)
    .some((word) => denials.has(word));
}

/**
 * Whether a sentence keeps to what the character knows: it brings in at most one new word, and repeats the
 * player's own words only after a denial. It goes by words alone, so a false mix of known words passes.
 */
export function isGrounded(sentence: string, known: string, message: string): boolean {
  const [knownTerms, asked] = [terms(known), terms(message)];
  const foreign = (text: string): string[] =>
    [...terms(text)].filter((term) => !knownTerms.has(term) && !connectives.has(term));
  const all = words(sentence);
  const denialAt = all.findIndex((word) => denials.has(word));
  const asserted = all.slice(0, denialAt < 0 ? all.length : denialAt).join(' ');
  return (
    !foreign(asserted).some((term) => asked.has(term)) &&
    foreign(sentence).filter((term) => !asked.has(term)).length <= 1
  );
}

/**
 * A rough mark for a rejection, from 0 to 1, good enough to compare ways of steering: half for denying early, and
 * half for the words by which the reference reply puts the player right. A loop or a broken character gets nothing.
 */
export function markRejection(reply: string, { question, response }: Pick<Query, 'question' | 'response'>): number {
  if (!denies(reply) || loops(reply) || breaksCharacter(reply)) return 0;
  const [asked, said] = [terms(question), terms(reply)];
  const correction = [...terms(response)].filter((term) => !asked.has(term));
  const found = correction.filter((term) => said.has(term)).length;
  return 0.5 + 0.5 * Math.min(1, found / Math.min(2, correction.length || 1));
}
