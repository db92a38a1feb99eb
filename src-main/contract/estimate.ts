import type { Estimate } from './evaluations';

export interface Observation {
  value: number;
  /** Each stratum counts equally, however many it holds. */
  stratum: string;
  /** Observations on one topic are not independent. */
  topic: string;
}

/** Student's t at 97.5%, by a series that errs on the wide side. */
const criticalValue = (freedom: number): number => 1.96 + 2.4 / freedom + 3 / freedom ** 2 + 5.4 / freedom ** 4;

/**
 * The mean of the strata's means, with a 95% interval that is clustered by topic. It takes one pass, where a
 * bootstrap would take hundreds, so a slider can redraw it.
 */
export function estimate(observations: Observation[], [lowest, highest] = [0, 2]): Estimate | null {
  const strata = new Map<string, { sum: number; count: number }>();
  for (const { stratum, value } of observations) {
    const totals = strata.get(stratum) ?? strata.set(stratum, { sum: 0, count: 0 }).get(stratum)!;
    totals.sum += value;
    totals.count++;
  }
  if (strata.size === 0) return null;
  const mean = [...strata.values()].reduce((all, { sum, count }) => all + sum / count, 0) / strata.size;

  const errors = new Map<string, number>();
  for (const { stratum, topic, value } of observations) {
    const { sum, count } = strata.get(stratum)!;
    // A lone observation has no spread about its own mean.
    const error = count > 1 ? (value - sum / count) / Math.sqrt(count * (count - 1)) : value - mean;
    errors.set(topic, (errors.get(topic) ?? 0) + error / strata.size);
  }
  let variance = 0;
  for (const error of errors.values()) variance += error ** 2;
  // A few like grades show no spread, which would pass for certainty. One more topic could have been at the far end.
  const least = Math.max(mean - lowest, highest - mean) / (errors.size + 1);
  const margin = errors.size > 1 ? Math.max(least, criticalValue(errors.size - 1) * Math.sqrt(variance)) : Infinity;
  return { value: mean, interval: [Math.max(lowest, mean - margin), Math.min(highest, mean + margin)] };
}

export const describeEstimate = (one: Estimate | null): string =>
  one ? `${one.value.toFixed(2)} (${one.interval.map((end) => end.toFixed(2)).join('–')})` : '–';
