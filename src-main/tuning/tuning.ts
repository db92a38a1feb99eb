import { OffbookError } from '../contract/errors';
import { conflictKinds } from '../contract/queries';
import { thresholdFor } from '../contract/thresholds';
import { defaultFalseAlarms, type TuningRecord } from '../contract/tunings';
import type { Steering } from '../engine/protocol';
import type { WithVectors } from '../store/vector-document';
import { weightCount, type Gate } from './gate';
import { concatenate, divide } from './maths/vectors';

export interface Directions {
  layers: number[];
  /** One [layer][width] for each conflict kind, or a single one for all. */
  byKind: Float32Array[];
}

/** A tuning with its vectors in memory. */
export interface Tuning {
  record: TuningRecord;
  gate: Gate;
  directions: Directions;
  /** The sum of the character's role vectors, where they are wanted. */
  roles?: Steering;
}

/** What a method fits; the rest of a tuning is the author's settings and where it came from. */
export type Fitted = Pick<Tuning, 'gate' | 'directions'> &
  Pick<TuningRecord, 'recipe' | 'goodScores' | 'scores' | 'test' | 'bank' | 'refined' | 'transfer'>;

/** All that it takes to play a turn. */
export interface Playable extends Omit<Tuning, 'record'> {
  record: Pick<TuningRecord, 'threshold' | 'recipe' | 'strength' | 'openings'>;
}

/** A fit as it would play before the author adjusts it, without saving it. */
export function playable({ gate, directions, recipe, goodScores }: Fitted): Playable {
  return {
    gate,
    directions,
    record: { threshold: thresholdFor(goodScores, defaultFalseAlarms), recipe, strength: 1, openings: {} },
  };
}

export function packVectors({ gate, directions }: Pick<Tuning, 'gate' | 'directions'>): Float32Array {
  return concatenate([gate.weights, ...directions.byKind]);
}

export function unpackVectors({
  record,
  floats,
}: WithVectors<Pick<TuningRecord, 'gate' | 'directionLayers'> & { model: { width: number } }>): Pick<
  Tuning,
  'gate' | 'directions'
> {
  const { width } = record.model;
  const weights = weightCount(record.gate, width);
  const groups = record.gate.method === 'paper' ? 1 : conflictKinds.length;
  if (floats.length !== weights + groups * record.directionLayers.length * width) {
    throw new OffbookError('storage', "A tuning's vectors do not fit its description. Tune again to remake it.");
  }
  return {
    gate: { ...record.gate, weights: floats.subarray(0, weights) },
    directions: { layers: record.directionLayers, byKind: divide(floats.subarray(weights), groups) },
  };
}
