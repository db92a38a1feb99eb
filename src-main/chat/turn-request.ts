import { randomInt } from 'node:crypto';
import { defaultSampling } from '../characters/speech';
import { literalPattern } from '../contract/literal-pattern';
import type { Exchange } from '../contract/queries';
import type { GameText, TurnRequest } from '../contract/turns';
import type { Sampling } from '../engine/protocol';

export interface Turn {
  history: Exchange[];
  message: string;
  sampling: Sampling;
  game?: GameText;
  stops?: string[];
  context?: number;
}

/** Fills in what a request leaves out. */
export function turnFrom({
  history,
  message,
  game,
  stops,
  context,
  seed = randomInt(2 ** 31),
  ...given
}: TurnRequest): Turn {
  const sampling = { ...defaultSampling, seed };
  for (const key of ['temperature', 'topK', 'topP', 'minP', 'repeatPenalty', 'maxTokens'] as const) {
    sampling[key] = given[key] ?? sampling[key];
  }
  const escaped = (stops ?? []).map(literalPattern);
  return {
    history,
    message,
    game,
    stops,
    context,
    sampling: { ...sampling, stopAt: [sampling.stopAt, ...escaped].join('|') },
  };
}
