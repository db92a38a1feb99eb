import type { Character } from '../characters/character';
import { findLore } from '../characters/lore-search';
import { playerName } from '../characters/macros';
import { withSubjectNamed, withYouNamed } from '../characters/names';
import type { PromptExtras, Recall } from '../characters/prompt';
import { retell } from '../characters/retelling';
import { closestTo, sentencesOf } from '../characters/sentences';
import { newTerms, words } from '../characters/words';
import type { ConflictKind, Exchange } from '../contract/queries';
import type { Writer } from '../writing/writer';

/** In words. A short entry is told whole, since the wrong detail may be in any of its sentences. */
const longestCorrection = 50;

/** The description's closest sentence for a profile conflict, else the lore entry; either stands in for the other. */
export function truthFor(kind: ConflictKind): Recall {
  return (character, history, message) => {
    const lore = findLore(character, message, history)?.content;
    if (kind !== 'profile' && (lore || kind !== 'fact')) return lore;
    const sentences = sentencesOf(character.description);
    const described = closestTo(newTerms(message, character.name), sentences);
    // Lore that only the turn before points to would be beside the point.
    if (!described) return findLore(character, message)?.content;
    // After "His brother is Col", "He" may well be Col.
    const afterOther =
      /^(?:His|Her)\b/.test(sentences[sentences.indexOf(described) - 1]?.text ?? '') &&
      /^(?:He|She)\b/.test(described.text);
    return afterOther ? described.text : withSubjectNamed(character, described.text);
  };
}

/** Attribute lists, headings and scripts cannot be spoken. */
function isSpeakable(text: string): boolean {
  const { length } = words(text);
  return (
    length >= 3 &&
    length <= longestCorrection &&
    !/[[\]{}<>*#=+\n]|\("|^[^:.]{1,30}:/.test(text) &&
    !text.includes(playerName)
  );
}

/** A rejection whose opening is followed by the card's own words, in the first person. Nothing where that cannot be done. */
export async function correctionFor(
  writer: Writer,
  character: Character,
  history: Exchange[],
  message: string,
  { retells, recall, opening }: PromptExtras & { retells?: boolean },
): Promise<string | undefined> {
  const truth = retells && recall?.(character, history, message);
  if (!truth) return undefined;
  const told = isSpeakable(truth) ? truth : closestTo(newTerms(message, character.name), sentencesOf(truth))?.text;
  const retold =
    told &&
    isSpeakable(told) &&
    !/^(?:He|She|His|Her)\b/.test(told) &&
    (await retell(writer, character, withYouNamed(character, told), 'first'));
  return retold ? `${opening} ${retold}` : undefined;
}
