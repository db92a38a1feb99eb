import type { Estimate } from './evaluations';

/** Both are numbered from 0, as arrays are several times as fast as maps. */
export interface Observation {
  /** Each stratum counts equally, however many it holds. There are at most eight. */
  stratum: number;
  /** Observations on one topic are not independent. */
  topic: number;
}

/** Student's t at 97.5%, by a series that errs on the wide side. */
const criticalValue = (freedom: number): number => 1.96 + 2.4 / freedom + 3 / freedom ** 2 + 5.4 / freedom ** 4;

/**
 * The mean of the strata's means, with a 95% interval that is clustered by topic. It takes a few passes, where a
 * bootstrap would take hundreds, so a slider can redraw it. An item without a value is left out.
 */
export function estimate<Item extends Observation>(
  items: Item[],
  valueOf: (item: Item, index: number) => number | undefined,
  [lowest, highest] = [0, 2],
): Estimate | null {
  let lastTopic = 0;
  for (const { topic } of items) if (topic > lastTopic) lastTopic = topic;
  // `seen` has a bit for each stratum that the topic is in.
  const [values, errors, seen] = [
    new Float64Array(items.length),
    new Float64Array(lastTopic + 1),
    new Uint8Array(lastTopic + 1),
  ];
  const strata: { sum: number; count: number; topics: number }[] = [];
  for (let at = 0; at < items.length; at++) {
    const { stratum, topic } = items[at]!;
    const value = (values[at] = valueOf(items[at]!, at) ?? NaN);
    if (Number.isNaN(value)) continue;
    const totals = (strata[stratum] ??= { sum: 0, count: 0, topics: 0 });
    totals.sum += value;
    totals.count++;
    if (!(seen[topic]! & (1 << stratum))) totals.topics++;
    seen[topic]! |= 1 << stratum;
  }
  const means = strata.flatMap(({ sum, count }) => sum / count);
  if (means.length === 0) return null;
  const mean = means.reduce((sum, one) => sum + one) / means.length;

  // A lone topic has no spread about its own mean.
  const scales = strata.map(({ sum, count, topics }) =>
    topics > 1
      ? { centre: sum / count, weight: Math.sqrt(topics / (topics - 1)) / count }
      : { centre: mean, weight: 1 / count },
  );
  for (let at = 0; at < items.length; at++) {
    const { stratum, topic } = items[at]!;
    if (!Number.isNaN(values[at])) errors[topic]! += (values[at]! - scales[stratum]!.centre) * scales[stratum]!.weight;
  }
  let [squares, topics] = [0, 0];
  for (let topic = 0; topic <= lastTopic; topic++) {
    squares += errors[topic]! * errors[topic]!;
    if (seen[topic]) topics++;
  }
  // A few like grades show no spread, which would pass for certainty. One more topic could have been at the far end.
  const least = Math.max(mean - lowest, highest - mean) / (topics + 1);
  const margin =
    topics > 1 ? Math.max(least, (criticalValue(topics - 1) * Math.sqrt(squares)) / means.length) : Infinity;
  return { value: mean, interval: [Math.max(lowest, mean - margin), Math.min(highest, mean + margin)] };
}

export const describeEstimate = (one: Estimate | null): string =>
  one ? `${one.value.toFixed(2)} (${one.interval.map((end) => end.toFixed(2)).join('–')})` : '–';
