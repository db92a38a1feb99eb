import type { Character } from '../../characters/character';
import { playerName } from '../../characters/macros';
import { mentions, namePattern, withSubjectNamed, withYouNamed } from '../../characters/names';
import { newTerms, terms, words } from '../../characters/words';
import { Drop } from '../../writing/drop';
import { judgeSupport } from '../../writing/judging';
import type { Writer } from '../../writing/writer';
import type { Fact } from './facts';

/** A small model gives the character whatever happens near its name. The deed has to come after the doer. */
function isMisattributed(character: Character, { text, evidence }: Fact): boolean {
  if (text.search(namePattern(character)) !== 0 || /[[\]=]|^\W*\w+:|", "/.test(evidence)) return false;
  const told = withYouNamed(character, evidence);
  const starts = [told.search(namePattern(character)), told.search(/\b(?:he|she|his|her|I|my|me)\b/i)].filter(
    (at) => at >= 0,
  );
  const [deed] = newTerms(text, character.name);
  // With no doer at all, the sentence is either about something else or a bare list of traits.
  if (starts.length === 0) return /^(?:The|An?) /.test(told);
  return (
    deed !== undefined &&
    terms(told).has(deed) &&
    !terms(told.slice(Math.min(...starts))).has(deed) &&
    /\b(?:ago|when|while)\b/.test(told)
  );
}

export async function checkFact(writer: Writer, character: Character, fact: Fact): Promise<void> {
  const { text, material } = fact;
  const pronoun = /\b(?:I|[Mm]y|[Yy]our?)\b|^(?:He|She|They|It|His|Her|Their|This)\b/;
  const [first = ''] = text.split(/[ ,'’]/);
  const hasSubject =
    /^(?:The|An?)$/.test(first) ||
    `${character.name} ${material.text}`.includes(first) ||
    /^\S+ \p{Ll}+ed\b/u.test(text);
  const { length } = words(text);
  if (
    length < 3 ||
    length > 24 ||
    !hasSubject ||
    pronoun.test(text) ||
    /[{}[\]]/.test(text) ||
    text.includes(playerName)
  )
    throw new Drop('format', text);
  if (material.origin === 'missed' && mentions(character, text)) throw new Drop('unsupported', text);
  if (material.passage) return;
  // Such a fact does not say which event it is about.
  const least = material.origin === 'profile' ? 1 : /\p{Ll},? \p{Lu}/u.test(text) || mentions(character, text) ? 2 : 4;
  if (newTerms(text, character.name).length < least || /\b(?:was|were) (?:there|present)\b/.test(text))
    throw new Drop('vague', text);
  const known = `${material.text} ${character.name} ${character.nickname}`;
  if (newTerms(text, known).length > terms(text).size / 6 || isMisattributed(character, fact))
    throw new Drop('unsupported', text);
  const told = withYouNamed(character, material.text);
  await judgeSupport(writer, material.origin === 'profile' ? withSubjectNamed(character, told) : told, text);
}
