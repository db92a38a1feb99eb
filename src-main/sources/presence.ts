import type { Character } from '../characters/character';
import { mentions } from '../characters/names';
import type { Piece } from '../characters/sentences';

/** Double quotes of any shape, guillemets, and British single ones. Speech may run on past a paragraph's end. */
const speech = /(["“„«][^"“”«»\n]*["“”»]?|‘(?:[^’\n]|’(?=\p{L}))*’?)/u;
const firstPerson = /\b(?:I|me|[Mm]y|myself)\b/g;
/** A passage counts as missed only if the character is not named this many passages either side of it. */
const margin = 2;

const narrationOf = (text: string): string =>
  text
    .split(speech)
    .filter((_, n) => n % 2 === 0)
    .join(' ');

function countOf(matches: Iterable<RegExpMatchArray>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [name] of matches) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** Who says "I": the one whom others call by name, and the narration hardly names. */
export function findNarrator(text: string, character: Character): string | undefined {
  const narration = narrationOf(text);
  if ((narration.match(firstPerson)?.length ?? 0) * 500 < narration.length) return undefined;
  const narrated = countOf(narration.matchAll(/\p{Lu}\p{Ll}+/gu));
  const [likeliest] = [...countOf(text.matchAll(/(?<=, )\p{Lu}\p{Ll}+(?=[,.!?;])/gu))]
    .filter(([name, called]) => called >= 3 && (narrated.get(name) ?? 0) * 3 < called)
    .sort(([, a], [, b]) => b - a);
  return likeliest?.[0] ?? (mentions(character, narration) ? 'the narrator' : character.name);
}

/** A small model cannot keep track of who "I" is. */
export function withNarratorNamed(text: string, narrator: string | undefined): string {
  if (!narrator) return text;
  const name = (word: string): string => (/^my$/i.test(word) ? `${narrator}'s` : narrator);
  return text
    .split(speech)
    .map((part, n) => (n % 2 === 0 ? part.replace(firstPerson, name) : part))
    .join('');
}

/** For each passage, whether the character was there, as far as names alone can tell. */
export function presenceByName(passages: Piece[], character: Character, narrator?: string): (boolean | undefined)[] {
  const texts = passages.map(({ text }) => withNarratorNamed(text, narrator));
  const named = texts.map((text) => mentions(character, text));
  return texts.map((text, n) => {
    const acts = narrationOf(text)
      .split(/[.!?;]/)
      .filter((clause) => mentions(character, clause));
    if (acts.length >= 2) return true;
    return named.slice(Math.max(0, n - margin), n + margin + 1).includes(true) ? undefined : false;
  });
}
