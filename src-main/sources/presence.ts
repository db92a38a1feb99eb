import type { Character } from '../characters/character';
import { hintPattern, mentions, namePattern } from '../characters/names';
import type { Piece } from '../characters/sentences';

/** Double quotes of any shape, guillemets, and British single ones. Speech may run on past a paragraph's end. */
const speech = /(["“„«][^"“”«»\n]*["“”»]?|‘(?:[^’\n]|’(?=\p{L}))*’?)/gu;
const firstPerson = /\b(?:I|me|[Mm]y|myself)\b/g;
/** A passage counts as missed only if the character is not named this many passages either side of it. */
const margin = 3;

/** The text with its speech blanked out, letter for letter. */
const narrationOf = (text: string): string => text.replace(speech, (said) => ' '.repeat(said.length));

export function countOf(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** Who says "I": the one whom others call by name, and the narration hardly names. */
export function findNarrator(text: string, character: Character): string | undefined {
  const narration = narrationOf(text);
  if ((narration.match(firstPerson)?.length ?? 0) * 500 < narration.replace(/ +/g, ' ').length) return undefined;
  const narrated = countOf(narration.match(/\p{Lu}\p{Ll}+/gu) ?? []);
  const [likeliest] = [...countOf(text.match(/(?<=, )\p{Lu}\p{Ll}+(?=[,.!?;])/gu) ?? [])]
    .filter(([name, called]) => called >= 3 && (narrated.get(name) ?? 0) * 3 < called)
    .sort(([, a], [, b]) => b - a);
  return likeliest?.[0] ?? (mentions(character, narration) ? 'the narrator' : character.name);
}

/** A small model cannot keep track of who "I" is. */
export function withNarratorNamed(text: string, narrator: string | undefined, narration = narrationOf(text)): string {
  if (!narrator) return text;
  return text.replace(firstPerson, (word, at: number) =>
    narration[at] === ' ' ? word : /^my$/i.test(word) ? `${narrator}'s` : narrator,
  );
}

export interface Telling {
  /** The text with its narrator named. */
  told: string;
  /** Whether the character was there. Unknown where names alone cannot tell. */
  witnessed?: boolean;
}

export function tellPassages(book: string, passages: Piece[], character: Character): Telling[] {
  const narrator = findNarrator(book, character);
  const near = (flags: boolean[], n: number, reach: number): boolean =>
    flags.slice(Math.max(0, n - reach), n + reach + 1).includes(true);
  // A passage may begin in the middle of a speech, so speech is found in the whole book.
  const whole = narrationOf(book);
  const narrations = passages.map(({ start, end }) => whole.slice(start, end));
  // Where the narration names the narrator, somebody else has taken up the pen.
  const narrated = narrations.map((text) => narrator !== undefined && text.includes(narrator));
  const otherPen = passages.map((_, n) => near(narrated, n, 12));
  const named = (text: string, n: number): string =>
    withNarratorNamed(text, narrator && (otherPen[n] ? 'the narrator' : narrator), narrations[n]);
  const texts = passages.map(({ text }, n) => named(text, n));
  const [hint, name] = [hintPattern(character, book), namePattern(character)];
  const hinted = texts.map((text) => hint.test(text));
  return texts.map((told, n) => {
    if ((named(narrations[n]!, n).match(name)?.length ?? 0) >= 2) return { told, witnessed: true };
    return { told, witnessed: otherPen[n] || near(hinted, n, margin) ? undefined : false };
  });
}
