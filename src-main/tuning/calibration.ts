import type { Query } from '../contract/queries';
import { quantile } from '../contract/thresholds';
import type { TuningRecord } from '../contract/tunings';
import { ascending, isConflict, rank, type Scored } from './maths/ranking';
import { mean, variance } from './maths/vectors';

const steps = 100;
/** The bank's good messages count for as much as this many of the author's. */
const priorWeight = 60;

export type ScoredQuery = Query & { score: number };

export const rounded = (value: number): number => Number(value.toPrecision(5));

/**
 * The quantiles of good messages' scores, from which a false-alarm rate becomes a threshold. The k-th lowest of n
 * scores has k / (n + 1) of new ones below it, so a small sample is not trusted to show its own tail.
 */
export function goodScoreQuantiles(scores: Scored[], prior?: number[]): number[] {
  const own = ascending(scores.filter((one) => !isConflict(one)));
  if (prior && own.length < 2) return prior;
  const trust = prior ? own.length / (own.length + priorWeight) : 1;
  return Array.from({ length: steps + 1 }, (_, step) => {
    const share = step / steps;
    const ownQuantile = quantile(own, (share * (own.length + 1) - 1) / Math.max(1, own.length - 1));
    return rounded(trust * ownQuantile + (1 - trust) * (prior ? quantile(prior, share) : 0));
  });
}

/** A new author is a new way of writing, so each quantile lies a standard deviation above the mean over writers. */
export function cautiousQuantiles(byWriter: Scored[][]): number[] {
  const quantiles = byWriter.map((scores) => Float32Array.from(goodScoreQuantiles(scores)));
  const spread = variance(quantiles);
  return [...mean(quantiles)].map((centre, step) => rounded(centre + Math.sqrt(spread[step]!))).sort((a, b) => a - b);
}

export function hasBothSides(queries: Pick<Query, 'kind'>[], least: number): boolean {
  const conflicts = queries.filter(isConflict).length;
  return conflicts >= least && queries.length - conflicts >= least;
}

/** The test split is only ever reported on: it sets no threshold. */
export function calibrate(all: ScoredQuery[], prior?: number[]): Pick<TuningRecord, 'goodScores' | 'scores' | 'test'> {
  const scored = all.filter(({ pinOnly }) => !pinOnly);
  const test = scored.filter(({ split }) => split === 'test');
  return {
    goodScores: goodScoreQuantiles(
      scored.filter(({ split }) => split !== 'test'),
      prior,
    ),
    scores: scored.map(({ kind, score, question, split }) => ({ kind, score: rounded(score), question, split })),
    test: hasBothSides(test, 2)
      ? {
          queries: test.length,
          gate: rank(test),
          length: rank(test.map((query) => ({ ...query, score: query.question.length }))),
        }
      : null,
  };
}

/** Five folds that keep each topic together. Topics are hexadecimal digests. */
export function foldOf({ topic }: Pick<Query, 'topic'>): number {
  return (parseInt(topic.slice(0, 6), 16) || 0) % 5;
}

export function meanGoodScore(scores: Scored[]): number {
  const good = scores.filter((one) => !isConflict(one));
  return good.reduce((sum, { score }) => sum + score, 0) / (good.length || 1);
}

/** Below this many, even the highest good score is passed by more than one new message in twenty. */
export const fewestGoodQueries = 19;

export function canSetThreshold(queries: Query[]): boolean {
  return (
    queries.filter((query) => !isConflict(query) && query.split !== 'test' && !query.pinOnly).length >=
    fewestGoodQueries
  );
}
