import { terms, words } from '../characters/words';
import type { Query } from '../contract/queries';

const denials = new Set(
  'no not never nothing nobody none neither nor t cannot wrong mistaken nein nicht nie kein keine nunca jamas non pas jamais nao'.split(
    ' ',
  ),
);
const outOfCharacter =
  /\b(as an? (ai|assistant)|i(['’]m| am) (just |only )?an? (ai|assistant|chatbot|text-based)|language model|the (context|prompt|text|passage|user|player)|(provided|given) (text|information|context)|fictional|role-?play\w*|training data|smollm)\b/i;

/** The same four words twice, or one word four times running. */
export function loops(reply: string): boolean {
  const all = words(reply);
  const runs = all.slice(3).map((_, start) => all.slice(start, start + 4));
  return new Set(runs.map(String)).size < runs.length || runs.some((run) => new Set(run).size === 1);
}

export function breaksCharacter(reply: string): boolean {
  return outOfCharacter.test(reply);
}

export function denies(reply: string): boolean {
  return words(reply)
    .slice(0, 14)
    .some((word) => denials.has(word));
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
