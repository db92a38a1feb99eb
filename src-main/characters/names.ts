import type { Character } from './character';

type Named = Pick<Character, 'name' | 'nickname'>;

/** Titles and particles belong to other people's names too. */
const ranks = 'captain|doctor|squire|sir|lady|lord|king|queen|prince|princess|professor|father|general|sergeant';
const isTitle = new RegExp(`^(?:the|of|von|van|de|la|old|long|dr|mr|mrs|miss|${ranks})$`, 'i');
/** Letters of scripts that put spaces between words. A name in any other script may touch its neighbours. */
const letter = '[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}-]';
/** A capitalised word that only opens a sentence, and so is no part of a name. */
const opener =
  '(?:\\p{Lu}\\p{Ll}{0,2}|\\w+ly|Then|When|While|After|Before|Later|Meanwhile|Once|Since|Though|Although|Until|With|That|There|Here|Even|Because|Young)';

function partsOf({ name, nickname }: Named): { all: string[]; own: string[] } {
  const split = (text: string): string[] =>
    (text.match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((part) => [
      part[0]!.toUpperCase() + part.slice(1),
      ...(name === name.toLowerCase() || isTitle.test(part) ? [part] : []),
    ]);
  const all = split(`${name} ${nickname}`);
  // In "Geralt of Rivia", Rivia by itself is a place.
  const own = split(`${name.replace(/ of .*/, '')} ${nickname.replace(/ of .*/, '')}`).filter(
    (part) => !isTitle.test(part),
  );
  return { all, own: own.length > 0 ? own : all };
}

const anyOf = (words: string[]): string => `(?:${words.join('|') || '(?!)'})`;

/** Matches a run of the character's names that is surely not part of somebody else's. */
export function namePattern(character: Named): RegExp {
  const { all, own } = partsOf(character);
  const run = `(?:${anyOf([...all, 'Captain', 'Doctor', 'Dr\\.', 'Mr\\.', 'Sir'])} )*${anyOf(own)}(?:[ -]${anyOf(all)})*(?<! (?:of|the))`;
  const afterOtherName = `(?:Mrs\\. |(?<!${letter})(?!${opener} )\\p{Lu}\\p{Ll}+ )`;
  return new RegExp(`(?<!${letter}|${afterOtherName})${run}(?!${letter}| \\p{Lu}\\p{Ll})`, 'gu');
}

export function mentions(character: Named, text: string): boolean {
  return namePattern(character).test(text);
}

/** Matches whatever might stand for the character in this book: a name, a name that goes with it there, or a rank. */
export function hintPattern(character: Character, book: string): RegExp {
  const { own } = partsOf(character);
  const beside = [...book.matchAll(new RegExp(`(?<=\\p{Ll},? )(\\p{Lu}\\p{Ll}+) ${anyOf(own)}`, 'gu'))].map(
    ([, first]) => first!,
  );
  const aliases = [...character.description.matchAll(/\b(?:called|nicknamed|known as) ["“]?(\p{Lu}\p{L}+)/gu)]
    .slice(0, 1)
    .map(([, alias]) => alias!);
  const rank = new RegExp(`\\b(?:${ranks})\\b`, 'i').exec(character.name.replace(/^Dr\b/, 'doctor'))?.[0].toLowerCase();
  const hints = [
    ...new Set([...own, ...beside.filter((word) => !isTitle.test(word)), ...aliases]),
    ...(rank ? [rank] : []),
  ];
  return new RegExp(`(?<!${letter})${anyOf(hints)}(?!${letter})`, 'u');
}

/** For a sentence of the description. Its opening pronoun is the character if the description mostly uses that one. */
export function withSubjectNamed({ name, description }: Character, sentence: string): string {
  const count = (pronouns: RegExp): number => description.match(pronouns)?.length ?? 0;
  const lead = count(/\b(?:he|his|him)\b/gi) - count(/\b(?:she|her)\b/gi);
  if (lead === 0) return sentence;
  const opening = lead > 0 ? /^([^,.]{0,40}, )?(?:(he)|his)\b/i : /^([^,.]{0,40}, )?(?:(she)|her)\b/i;
  return sentence.replace(
    opening,
    (_, before: string = '', subject?: string) => `${before}${name}${subject ? '' : "'s"}`,
  );
}

/** Some cards speak to the character: "You are Hobrag." In those, the name takes the place of "you". */
export function withYouNamed({ name, description }: Character, text: string): string {
  if (!/^\W*You(?: are|['’]re)\b/.test(description)) return text;
  const agreed: Record<string, string> = { r: "'s", "'re": ' is', ' are': ' is', ' were': ' was', ' have': ' has' };
  return text.replace(/\byou(r|'re| are| were| have)?\b/gi, (_, ending: string = '') => name + (agreed[ending] ?? ''));
}
