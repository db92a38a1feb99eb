import type { Character } from './character';

type Named = Pick<Character, 'name' | 'nickname'>;

/** Titles and particles belong to other people's names too. */
const titles = 'the|of|von|van|de|la|old|long|captain|sir|lady|lord|doctor|dr|mr|mrs|miss|king|queen';
const isTitle = new RegExp(`^(?:${titles})$`, 'i');

/** Matches any run of the character's names, with a title before it, unless the run is part of another name. */
export function namePattern({ name, nickname }: Named): RegExp {
  const all = `${name} ${nickname}`.match(/[\p{L}\p{N}]+/gu) ?? [];
  const proper = all.filter((part) => !isTitle.test(part) && part.length > 1);
  const part = `(?:${(proper.length > 0 ? proper : all).join('|') || '(?!)'})`;
  const any = `(?:${all.join('|') || '(?!)'})`;
  const title = '(?:Captain|Doctor|Dr\\.|Mr\\.|Mrs\\.|Miss|Sir|Lady|Lord)';
  return new RegExp(`(?<![\\p{L}-])(?:(?:${title}|${any}) )*${part}(?:[ -]${any})*(?![\\p{L}-])`, 'gu');
}

export function mentions(character: Named, text: string): boolean {
  return namePattern(character).test(text);
}

/** For a sentence of the description, where a pronoun with nobody before it is the character. */
export function withSubjectNamed({ name }: Named, sentence: string): string {
  const opening = /^([^,.]{0,40}, )?(?:(he|she)|his|her)\b/i;
  return sentence.replace(opening, (_, lead: string = '', subject?: string) => `${lead}${name}${subject ? '' : "'s"}`);
}
