import type { Estimate } from './evaluations';

/** Strata, of which there are at most eight, and topics are numbered from 0, as arrays are several times as fast as maps. */
export interface Observation {
  value: number;
  /** Each stratum counts equally, however many it holds. */
  stratum: number;
  /** Observations on one topic are not independent. */
  topic: number;
}

/** Student's t at 97.5%, by a series that errs on the wide side. */
const criticalValue = (freedom: number): number => 1.96 + 2.4 / freedom + 3 / freedom ** 2 + 5.4 / freedom ** 4;

/**
 * The mean of the strata's means, with a 95% interval that is clustered by topic. It takes one pass, where a
 * bootstrap would take hundreds, so a slider can redraw it.
 */
export function estimate(observations: Observation[], [lowest, highest] = [0, 2]): Estimate | null {
  const lastTopic = observations.reduce((last, { topic }) => Math.max(last, topic), 0);
  // A bit for each stratum that the topic is in.
  const [errors, seen] = [new Float64Array(lastTopic + 1), new Uint8Array(lastTopic + 1)];
  const strata: { sum: number; count: number; topics: number }[] = [];
  for (const { stratum, topic, value } of observations) {
    const totals = (strata[stratum] ??= { sum: 0, count: 0, topics: 0 });
    totals.sum += value;
    totals.count++;
    if (!(seen[topic]! & (1 << stratum))) totals.topics++;
    seen[topic]! |= 1 << stratum;
  }
  const means = strata.flatMap(({ sum, count }) => sum / count);
  if (means.length === 0) return null;
  const mean = means.reduce((sum, one) => sum + one) / means.length;

  for (const { stratum, topic, value } of observations) {
    const { sum, count, topics } = strata[stratum]!;
    // A lone topic has no spread about its own mean.
    errors[topic]! += (topics > 1 ? (value - sum / count) * Math.sqrt(topics / (topics - 1)) : value - mean) / count;
  }
  let [variance, topics] = [0, 0];
  for (let topic = 0; topic <= lastTopic; topic++) {
    variance += (errors[topic]! / means.length) ** 2;
    if (seen[topic]) topics++;
  }
  // A few like grades show no spread, which would pass for certainty. One more topic could have been at the far end.
  const least = Math.max(mean - lowest, highest - mean) / (topics + 1);
  const margin = topics > 1 ? Math.max(least, criticalValue(topics - 1) * Math.sqrt(variance)) : Infinity;
  return { value: mean, interval: [Math.max(lowest, mean - margin), Math.min(highest, mean + margin)] };
}

export const describeEstimate = (one: Estimate | null): string =>
  one ? `${one.value.toFixed(2)} (${one.interval.map((end) => end.toFixed(2)).join('–')})` : '–';
