import type { Accuracies } from '../contract/evaluation-calls';
import { kinds, type Query } from '../contract/queries';
import { digest } from '../store/digest';
import { isConflict } from '../tuning/maths/ranking';
import { Ridge } from '../tuning/maths/ridge';

export const probeSeeds = 6;
const folds = 5;
const penalty = 1;

type Labelled = Pick<Query, 'id' | 'kind' | 'topic'>;

/** As in appendix C.2 of RoleRef, a probe learns from good questions, setting conflicts and fact conflicts alone. */
export const isTaught = ({ kind }: Labelled): boolean => kind !== 'profile' && kind !== 'absent';

/**
 * How often a linear probe on these states tells each kind's side rightly, on topics that it was not fitted on.
 * A seed picks the folds, and equally many queries of each side, so that chance is one half.
 */
export async function probeAccuracies(queries: Labelled[], states: Float32Array[]): Promise<Accuracies> {
  const wanted = [...queries.keys()];
  const draw = (seed: number, key: string): number => parseInt(digest([seed, key], 8), 16);
  const balanced = (seed: number): number[] => {
    const order = queries.map(({ id }) => draw(seed, id));
    const taught = wanted.filter((row) => isTaught(queries[row]!)).sort((a, b) => order[a]! - order[b]!);
    const sides = [true, false].map((side) => taught.filter((row) => isConflict(queries[row]!) === side));
    return sides.flatMap((side) => side.slice(0, Math.min(...sides.map(({ length }) => length))));
  };
  const ridge = await Ridge.prepare(states, { typical: balanced(0).map((row) => states[row]!) });
  const targets = queries.map((query) => [isConflict(query) ? 1 : -1]);

  const runs: boolean[][] = [];
  for (let seed = 0; seed < probeSeeds; seed++) {
    const foldOf = queries.map(({ topic }) => draw(seed, topic) % folds);
    const predicted = await ridge.crossPredict(
      { train: balanced(seed), wanted },
      (row) => foldOf[row]!,
      targets,
      penalty,
    );
    runs.push(queries.map((query, row) => predicted.get(row)![0]! > 0 === isConflict(query)));
  }
  const entries = kinds.map((kind) => {
    const rows = wanted.filter((row) => queries[row]!.kind === kind);
    const shares = runs.map((right) => rows.filter((row) => right[row]).length / rows.length);
    const value = shares.reduce((sum, share) => sum + share) / shares.length;
    return [kind, rows.length > 0 ? { value, interval: [Math.min(...shares), Math.max(...shares)] } : null];
  });
  return Object.fromEntries(entries) as Accuracies;
}
