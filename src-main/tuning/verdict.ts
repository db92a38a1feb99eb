import type { Character } from '../characters/character';
import { findLore } from '../characters/lore-search';
import { findPin } from '../conflicts/conflict-set';
import { historyOf, type PlayerMessage, type Query } from '../contract/queries';
import { fires } from '../contract/thresholds';
import type { Verdict } from '../contract/tunings';
import { scoreMessage } from './gate';
import type { Part } from './readings';
import type { Tuning } from './tuning';

/** The gate's decision on a message, unless the author has pinned their own. */
export function decide(
  character: Character,
  { gate, record }: Tuning,
  pins: Query[],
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
