import type { Character } from '../characters/character';
import { checkedLore } from '../characters/prompt';
import { sentenceEnd } from '../characters/sentences';
import { spokenPart } from '../characters/speech';
import { terms } from '../characters/words';
import { historyOf, type PlayerMessage } from '../contract/queries';
import type { Sampling } from '../engine/protocol';
import type { Rejection } from './rejection';
import { breaksCharacter, isGrounded, loops } from './reply-checks';

// A small model that has said "no" tends to go on and invent. So after an opening it gets one careful sentence,
// which the player sees only if it keeps to the card.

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
  message: PlayerMessage,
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
  const { question } = message;
  const known = [character.profile, checkedLore(character, historyOf(message), question), opening].join('\n');
  const sound =
    isGrounded(sentence, known, question) &&
    !breaksCharacter(ending, known) &&
    !loops(ending) &&
    !speaksOfSelfByName(character, ending);
  return opening + (sound ? ending : fallback);
}
