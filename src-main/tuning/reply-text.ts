import type { Character } from '../characters/character';
import { findLore } from '../characters/lore-search';
import { spokenPart } from '../characters/speech';
import { terms } from '../characters/words';
import type { PlayerMessage } from '../contract/queries';
import type { Sampling } from '../engine/protocol';
import type { Rejection } from './rejection';
import { breaksCharacter, isGrounded, loops } from './reply-checks';

// A small model that has said "no" tends to go on and invent. So after an opening it gets one careful sentence,
// which the player sees only if it keeps to the card.

const sentenceEnd = /(?<!\b(?:Mr|Mrs|Ms|Dr|St|Lt|Sgt))[.!?…]["”’)]?(?=\s)|[。！？]|\S(?=\n)/;

export function samplingFor({ opening }: Rejection, sampling: Sampling): Sampling {
  if (!opening) return sampling;
  return {
    ...sampling,
    temperature: 0,
    repeatPenalty: 1,
    maxTokens: Math.min(sampling.maxTokens, 40),
    stopAt: sentenceEnd.source,
  };
}

function speaksOfSelfByName({ name }: Character, sentence: string): boolean {
  const said = terms(sentence);
  return [...terms(name)].slice(0, 1).some((term) => said.has(term)) && !/\b(I|my|me)\b/i.test(sentence);
}

/** What the player sees, given what the model has written so far. It only ever grows. */
export function replyText(
  character: Character,
  { question, before }: PlayerMessage,
  { opening, fallback = '' }: Rejection,
  generated: string,
  done: boolean,
): string {
  if (!opening) return spokenPart(character, generated, done);
  if (!done) return opening;
  const end = sentenceEnd.exec(`${generated} `);
  if (!end) return opening + fallback;
  const ending = generated.slice(0, end.index + end[0].length).replace(/^\s+/, ' ');
  const sentence = (opening.split(/[.!?。！？]/).at(-1) ?? '') + ending;
  const known = [character.profile, findLore(character, question, before)?.content, opening].join('\n');
  const sound =
    isGrounded(sentence, known, question) &&
    !breaksCharacter(ending, known) &&
    !loops(ending) &&
    !speaksOfSelfByName(character, ending);
  return opening + (sound ? ending : fallback);
}
