import { groupBy } from '../../contract/group-by';
import type { Kind } from '../../contract/queries';
import { quantile, shareInterval } from '../../contract/thresholds';
import type { Ranking } from '../../contract/tunings';

export interface Scored {
  kind: Kind;
  score: number;
}

export const isConflict = ({ kind }: { kind: Kind }): boolean => kind !== 'answerable';
export const ascending = (scores: Scored[]): number[] => scores.map(({ score }) => score).sort((a, b) => a - b);

/** The chance that a conflict outscores a good message, a tie counting half. NaN without both. */
export function auroc(scores: Scored[]): number {
  const conflicts = ascending(scores.filter(isConflict));
  const good = ascending(scores.filter((one) => !isConflict(one)));
  let [below, notAbove, wins] = [0, 0, 0];
  for (const score of conflicts) {
    while (below < good.length && good[below]! < score) below++;
    while (notAbove < good.length && good[notAbove]! <= score) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (conflicts.length * good.length);
}

/** A 95% bootstrap interval. Whole groups are resampled, as near-twins are not independent. It is repeatable. */
export function bootstrap<Item>(
  groups: Item[][],
  statistic: (items: Item[]) => number,
  rounds = 400,
): [number, number] {
  let state = 1;
  const draw = (): Item[] => {
    state = (state * 48271) % 2147483647;
    return groups[state % groups.length]!;
  };
  const values = Array.from({ length: rounds }, () => statistic(groups.flatMap(draw)));
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  return [quantile(sorted, 0.025), quantile(sorted, 0.975)];
}

export function rank(scores: (Scored & { topic: string })[]): Ranking {
  const value = auroc(scores);
  // Resampling a perfect ranking only ever gives a perfect one, which would pass for certainty.
  if (value === 1) return { auroc: 1, interval: shareInterval({ fired: scores.length, total: scores.length }) };
  const topics = groupBy(scores, ({ topic }) => topic);
  return { auroc: value, interval: bootstrap(topics, auroc) };
}
