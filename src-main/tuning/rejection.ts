import type { Character } from '../characters/character';
import type { PromptExtras } from '../characters/prompt';
import { looksEnglish } from '../characters/words';
import { conflictKinds, type ConflictKind } from '../contract/queries';
import type { TuningRecord } from '../contract/tunings';
import type { Steering } from '../engine/protocol';
import { pickLayers } from './layers';
import { mean } from './maths/vectors';
import type { Directions } from './tuning';

const instructions: Record<ConflictKind, string> = {
  setting: 'The player speaks of something that does not exist in your world. You have never heard of it.',
  profile: 'The player has something wrong about you. Correct it with the truth about yourself.',
  fact: 'The player has a detail of this wrong. Correct it with what really happened.',
  absent: 'You were not there, and only heard about it. Say so.',
};

/** Bare enough to suit most voices. The model goes on from them in its own. */
const stockOpenings: Record<ConflictKind, string[]> = {
  setting: ["I've never heard of"],
  profile: ["No, that's not so."],
  fact: ["No, that's not what happened."],
  absent: ["I wasn't there."],
};

export type RejectionSettings = Pick<TuningRecord, 'recipe' | 'strength' | 'openings'>;

/** All that changes about a turn when the gate fires. */
export interface Rejection extends PromptExtras {
  steering?: Steering;
  steeredTokens?: number;
}

/** At strength 0 nothing changes, except for opening words that the author wrote. */
export function planRejection(
  character: Character,
  { layers, byKind }: Directions,
  { recipe, strength, openings }: RejectionSettings,
  kind: ConflictKind | null,
  seed: number,
): Rejection {
  const written = (kind && openings[kind]?.trim()) || undefined;
  if (strength === 0) return { opening: written };

  const stock = kind && recipe.stockOpening && looksEnglish(character.description) ? stockOpenings[kind] : [];
  const direction = (recipe.perKind && kind && byKind[conflictKinds.indexOf(kind)]) || mean(byKind);
  const vectors = pickLayers(direction, layers, recipe.layers, direction.length / layers.length);
  return {
    opening: written ?? stock[seed % stock.length],
    instruction: kind && recipe.instruct ? instructions[kind] : undefined,
    lorePlacement: recipe.lorePlacement,
    steering:
      recipe.scale > 0
        ? { layers: recipe.layers, vectors: vectors.map((value) => value * recipe.scale * strength) }
        : undefined,
    steeredTokens: recipe.steeredTokens ?? undefined,
  };
}
