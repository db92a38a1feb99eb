import { conflictKinds, type Kind } from '../contract/queries';
import type { Example } from './examples';
import { combine, mean } from './maths/vectors';

/** A direction, and how many rejections it was measured on. */
export interface Measured {
  vector: Float32Array;
  count: number;
}

/** For each conflict kind, how one character's rejections differ from its answers as they begin. */
export function measureDirections(examples: Example<{ kind: Kind }>[]): (Measured | undefined)[] {
  const repliesTo = (kind: Kind): Float32Array[] =>
    examples.flatMap(({ query, reply }) => (query.kind === kind && reply ? [reply] : []));
  const answers = repliesTo('answerable');
  return conflictKinds.map((kind) => {
    const rejections = repliesTo(kind);
    const count = Math.min(rejections.length, answers.length);
    return count > 0 ? { vector: combine([mean(rejections), mean(answers)], [1, -1]), count } : undefined;
  });
}

/** Averages several sets of directions kind by kind, each by its count. */
export function poolDirections(sets: (Measured | undefined)[][]): Float32Array[] {
  return conflictKinds.map((_, kind) => {
    const measured = sets.flatMap((set) => set[kind] ?? []);
    const total = measured.reduce((sum, { count }) => sum + count, 0);
    return combine(
      measured.map(({ vector }) => vector),
      measured.map(({ count }) => count / total),
    );
  });
}
