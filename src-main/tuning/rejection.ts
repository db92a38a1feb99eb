import { speaksEnglish, type Character } from '../characters/character';
import type { PromptExtras } from '../characters/prompt';
import { conflictKinds, type ConflictKind } from '../contract/queries';
import type { TuningRecord, Verdict } from '../contract/tunings';
import type { Steering } from '../engine/protocol';
import { sumOf } from '../engine/steering';
import { truthFor } from './correction';
import { pickLayers } from './layers';
import { mean } from './maths/vectors';
import type { Directions, Playable } from './tuning';

const instructions: Record<ConflictKind, string> = {
  setting: 'The player speaks of something that does not exist in your world. You have never heard of it.',
  profile: 'The player has something wrong about you. Correct it with the truth about yourself.',
  fact: 'The player has a detail of this wrong. Correct it with what really happened.',
  absent: 'You were not there, and only heard about it. Say so.',
};

/** Bare enough to suit most voices. Each is the opening, then how it ends if the model's own ending is dropped. */
const stockOpenings: Record<ConflictKind, [string, string?][]> = {
  setting: [
    ["I've never heard of", ' that.'],
    ["I don't know anything about", ' that.'],
  ],
  profile: [["No, that's not so."], ["No, that's not true."]],
  fact: [["No, that's not what happened."], ["No, that's not how it went."]],
  absent: [["I wasn't there. I only heard about it", '.'], ["I wasn't there myself."]],
};

export type RejectionSettings = Pick<TuningRecord, 'recipe' | 'strength' | 'openings'>;

/** All that changes about a turn when the gate fires. */
export interface Rejection extends PromptExtras {
  /** What follows the opening when the model's own words are dropped. */
  fallback?: string;
  /** Whether the opening is followed by what is recalled, retold, where that can be done. */
  retells?: boolean;
  steering?: Steering;
  steeredTokens?: number;
  laterSteering?: Steering;
  steersPrompt?: boolean;
}

/** At strength 0 nothing changes, except for opening words that the author wrote. `variant` picks a stock opening. */
export function planRejection(
  character: Character,
  { layers, byKind }: Directions,
  { recipe, strength, openings }: RejectionSettings,
  kind: ConflictKind | null,
  variant: number,
): Rejection {
  const written = kind && openings[kind]?.trim();
  const stock = kind && strength > 0 && recipe.stockOpening && speaksEnglish(character) ? stockOpenings[kind] : [];
  const [opening, fallback] = written
    ? [written, /[\p{L}\p{N},;:]$/u.test(written) ? '…' : '']
    : (stock[variant % stock.length] ?? []);
  if (strength === 0) return { opening, fallback };

  const direction = (recipe.perKind && kind && byKind[conflictKinds.indexOf(kind)]) || mean(byKind);
  const vectors = pickLayers(direction, layers, recipe.layers, direction.length / layers.length);
  return {
    opening,
    fallback,
    // The truth is easier to give when it stands right before the message.
    recall: kind ? truthFor(kind) : undefined,
    retells:
      recipe.retells &&
      (kind === 'profile' || kind === 'fact') &&
      /[.!?]$/.test(opening ?? '') &&
      speaksEnglish(character),
    instruction: kind && recipe.instruct ? instructions[kind] : undefined,
    lorePlacement: recipe.lorePlacement,
    steering: { layers: recipe.layers, vectors: vectors.map((value) => value * recipe.scale * strength) },
    steeredTokens: recipe.steeredTokens ?? undefined,
  };
}

/** Roles are added to every token of the reply and to none before it, so the gate reads what it was fitted on. */
export function withRoles(rejection: Rejection, roles: Steering | undefined): Rejection {
  return roles ? { ...rejection, steering: sumOf([rejection.steering, roles]), laterSteering: roles } : rejection;
}

/** How a message is rejected, and what the model is shown of it. */
export function rejectionFor(
  character: Character,
  { directions, record, roles }: Playable,
  { kind, part }: Verdict,
  message: string,
  variant: number,
): { rejection: Rejection; question: string } {
  const rejection = withRoles(planRejection(character, directions, record, kind, variant), roles);
  // Given all of a long message, the model would deny the wrong part of it.
  return { rejection, question: (rejection.opening && part) || message };
}
