import { z } from 'zod';
import type { Character } from '../../characters/character';
import { playerName } from '../../characters/macros';
import { mentions, withSubjectNamed, withYouNamed } from '../../characters/names';
import { closestTo, passagesOf, pieceOf, sentencesOf } from '../../characters/sentences';
import { newTerms, terms } from '../../characters/words';
import type { Place } from '../../contract/cards';
import type { Source } from '../../store/source-shelf';
import type { Task } from '../../writing/task';
import type { Writer } from '../../writing/writer';

/** A short stretch of the card, to take facts from. */
export interface Material {
  text: string;
  /** The profile, lore at large, or an event that the character saw or missed. */
  origin: 'profile' | 'lore' | 'witnessed' | 'missed';
  /** The lore entry that it is from. Queries about one entry share a split. */
  entry?: string;
  /** The passage of a source that it sums up. */
  passage?: { source: Source; place: Place };
}

export interface Fact {
  text: string;
  material: Material;
  evidence: string;
  place?: Place;
}

export const mostFacts = 4;
const materialSize = 160;
const missedIt =
  /\b(?:(?:was|were)(?: not|n['’]t) (?:there|present)|(?:was|were) (?:away|absent|elsewhere)|only heard|heard (?:of|about) (?:it|this)|(?:never saw|did(?: not|n['’]t) (?:see|witness|attend)|saw none of|missed) (?:it|this|the)|learn(?:ed|t) (?:of|about) it)\b/i;

const breakUp: Task<Record<'Character' | 'Text', string>, { facts: string[] }> = {
  instruction:
    'List the facts that the text states, each as a short sentence that stands alone. Use names, not pronouns. "I" is the character.',
  examples: [
    [
      {
        Character: 'Orla',
        Text: 'A smith by trade, she lives in Dunmere with her brother Col. He made the oak chest that holds her tools.',
      },
      { facts: ['Orla is a smith.', 'Orla lives in Dunmere with her brother Col.', 'Col made an oak chest for Orla.'] },
    ],
    [
      { Character: 'Tam', Text: '[Looks= "red beard", "tall"; Fears= "deep water"]' },
      { facts: ['Tam has a red beard.', 'Tam is tall.', 'Tam fears deep water.'] },
    ],
    [
      {
        Character: 'Bruno',
        Text: 'Ah, the Reavers! They burned our granary last winter. I chased them as far as the ford, you know.',
      },
      { facts: ['The Reavers burned the granary last winter.', 'Bruno chased the Reavers to the ford.'] },
    ],
  ],
  output: z.object({ facts: z.array(z.string()).max(mostFacts) }),
  maxTokens: 112,
};

/** Many cards tell their lore as example talk. Only what the character says there is about the world. */
function withoutStageBusiness(text: string, { nickname }: Character): string[] {
  return text.split('\n').flatMap((line) => {
    if (line.startsWith(`${playerName}:`) || /^<START>|^#/i.test(line.trim())) return [];
    return line.startsWith(`${nickname}:`) ? line.slice(nickname.length + 1).replace(/\*[^*]*\*|["“”]/g, '') : line;
  });
}

/** "The miller was away" is not the character's absence. */
function tellsOfAbsence(character: Character, sentence: string): boolean {
  const at = sentence.search(missedIt);
  return at > 0 && (mentions(character, withYouNamed(character, sentence.slice(0, at))) || sentence.startsWith('I '));
}

export function gatherMaterial(character: Character, sources: Map<string, Source>): Material[] {
  const cut = (text: string): string[] =>
    passagesOf(withoutStageBusiness(text, character).join('\n'), materialSize).map((passage) => passage.text);
  const lore = [...character.standingLore, ...character.lore].flatMap(({ content: entry, event }): Material[] => {
    const sentences = sentencesOf(entry).map(({ text }) => text);
    const source = event && sources.get(event.place.source);
    const passage = source && { source, place: event.place };
    const absence = sentences.findIndex((sentence) => tellsOfAbsence(character, sentence));
    // What the entry says now counts for more than what was drawn, since the author may have corrected it.
    if (absence > 0) return [{ text: sentences.slice(0, absence).join(' '), origin: 'missed', entry, passage }];
    if (absence === 0) return [];
    if (event)
      return [{ text: sentences[0]!, origin: mentions(character, entry) ? 'witnessed' : 'lore', entry, passage }];
    const saw = sentences.some((sentence) =>
      mentions(character, /^.*?(?= (?:was there|was present|watched|saw)\b)/.exec(sentence)?.[0] ?? ''),
    );
    return cut(entry).map((text) => ({ text, origin: saw ? 'witnessed' : 'lore', entry }));
  });
  return [...cut(character.description).map((text) => ({ text, origin: 'profile' as const })), ...lore];
}

/** One sentence, or from one to another where the fact draws on both. The name is no clue, as most say "she". */
export function evidenceIn(material: string, fact: string, name: string): string {
  const sentences = sentencesOf(material);
  const best = closestTo(newTerms(fact, name), sentences);
  if (!best) return material;
  const next = closestTo(newTerms(fact, `${name} ${best.text}`), sentences) ?? best;
  return material.slice(Math.min(best.start, next.start), Math.max(best.end, next.end));
}

/** What backs a fact: in the source where there is one, else in the card. */
function locate(
  { name }: Character,
  text: string,
  { passage, text: material }: Material,
): Pick<Fact, 'evidence' | 'place'> {
  if (!passage) return { evidence: evidenceIn(material, text, name) };
  const { source, place } = passage;
  const sentences = sentencesOf(source.text.slice(place.start, place.end));
  // An event is seldom told in one sentence.
  const runs = sentences.map(({ start }, n) =>
    pieceOf(source.text, place.start + start, place.start + (sentences[n + 2] ?? sentences.at(-1)!).end),
  );
  const { text: evidence, start, end } = closestTo(terms(text), runs) ?? pieceOf(source.text, place.start, place.end);
  return { evidence, place: { source: source.id, start, end } };
}

/** A date at the front would not fit into a question. */
function withoutDate(fact: string): string {
  const rest = fact.replace(/^(?:[^,]{1,24} ago,?|(?:Last|In|One) [^,]{1,20},) /, '');
  return rest.charAt(0).toUpperCase() + rest.slice(1);
}

/** The atomic facts of some material, not yet checked. An event from a source is one already. */
export async function findFacts(writer: Writer, character: Character, material: Material): Promise<Fact[]> {
  const texts = material.passage
    ? [material.text]
    : ((await writer.ask(breakUp, { Character: character.name, Text: withYouNamed(character, material.text) }))
        ?.facts ?? []);

  const named = (text: string): string => (material.origin === 'profile' ? withSubjectNamed(character, text) : text);
  return [...new Set(texts.map((text) => named(withoutDate(text.trim()))))].map((text) => ({
    text,
    material,
    ...locate(character, text, material),
  }));
}
