import type { Character } from '../characters/character';
import { findLore } from '../characters/lore-search';
import { findPin } from '../conflicts/conflict-set';
import { startStage, type Job } from '../contract/progress';
import { historyOf, type Pin, type PlayerMessage, type Query } from '../contract/queries';
import { fires } from '../contract/thresholds';
import type { Verdict } from '../contract/tunings';
import { planFor, scoreMessage } from './gate';
import { readMessages, type Part, type Reader } from './readings';
import type { Playable } from './tuning';

/** The gate's decision on a message, unless the author has pinned their own. */
export function decide(
  character: Character,
  { gate, record }: Playable,
  pins: Pin[],
  message: PlayerMessage,
  parts: Part[],
  history = historyOf(message),
): Verdict {
  const { score, kind, text } = scoreMessage(gate, parts);
  const { threshold } = record;
  const pin = findPin(pins, message);
  return {
    score,
    threshold,
    fired: pin ? pin.kind !== 'answerable' : fires(score, threshold),
    kind: pin && pin.kind !== 'answerable' ? pin.kind : kind,
    lore: findLore(character, text, history)?.content ?? null,
    part: parts.length > 1 ? text : null,
    pinned: pin !== undefined,
  };
}

/** The decision on each of many messages, read in batches. */
export async function decideAll(
  reader: Reader,
  character: Character,
  tuning: Playable,
  pins: Query[],
  messages: PlayerMessage[],
  job: Job,
): Promise<Verdict[]> {
  const onRead = startStage(job, 'Reading the messages', messages.length);
  const bare = messages.map(({ question, before }) => ({ question, before }));
  const parts = await readMessages(reader, character, bare, planFor(tuning.gate), { signal: job.signal, onRead });
  return bare.map((message, index) => decide(character, tuning, pins, message, parts[index]!));
}
