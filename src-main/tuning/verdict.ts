import type { Character } from '../characters/character';
import { findLore } from '../characters/lore-search';
import { findPin } from '../conflicts/conflict-set';
import type { PlayerMessage, Query } from '../contract/queries';
import { fires } from '../contract/thresholds';
import type { Verdict } from '../contract/tunings';
import { scoreStates } from './gate';
import type { Tuning } from './tuning';

/** The gate's decision on a message, unless the author has pinned their own. */
export function decide(
  character: Character,
  { gate, record }: Tuning,
  pins: Query[],
  message: PlayerMessage,
  states: Float32Array,
): Verdict {
  const { score, kind } = scoreStates(gate, states);
  const { threshold } = record;
  const pin = findPin(pins, message);
  return {
    score,
    threshold,
    fired: pin ? pin.kind !== 'answerable' : fires(score, threshold),
    kind: pin && pin.kind !== 'answerable' ? pin.kind : kind,
    lore: findLore(character, message.question, message.before)?.content ?? null,
    pinned: pin !== undefined,
  };
}
