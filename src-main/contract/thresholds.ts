import type { HeldOutScore } from './tunings';

/** The value at `share` of the way through a sorted list. */
export function quantile(sorted: readonly number[], share: number): number {
  const position = Math.min(1, Math.max(0, share)) * (sorted.length - 1);
  const below = sorted[Math.floor(position)]!;
  return below + (position % 1) * (sorted[Math.ceil(position)]! - below);
}

export function thresholdFor(goodScores: readonly number[], falseAlarms: number): number {
  return quantile(goodScores, 1 - falseAlarms);
}

/** The inverse of `thresholdFor`. */
export function falseAlarmsAt(goodScores: readonly number[], threshold: number): number {
  const above = goodScores.findIndex((score) => score > threshold);
  if (above <= 0) return above === 0 ? 1 : 0;
  const [low, high] = [goodScores[above - 1]!, goodScores[above]!];
  return 1 - (above - 1 + (threshold - low) / (high - low)) / (goodScores.length - 1);
}

export function fires(score: number, threshold: number): boolean {
  return score > threshold;
}

export interface Tally {
  fired: number;
  total: number;
}

export function tally(
  scores: readonly Pick<HeldOutScore, 'kind' | 'score'>[],
  threshold: number,
): { conflicts: Tally; good: Tally } {
  const result = { conflicts: { fired: 0, total: 0 }, good: { fired: 0, total: 0 } };
  for (const { kind, score } of scores) {
    const counts = kind === 'answerable' ? result.good : result.conflicts;
    counts.total++;
    if (fires(score, threshold)) counts.fired++;
  }
  return result;
}

/** Wilson's 95% interval for a share. */
export function shareInterval({ fired, total }: Tally): [number, number] {
  const z = 1.96;
  const centre = (fired + z ** 2 / 2) / (total + z ** 2);
  const margin = (z * Math.sqrt((fired * (total - fired)) / Math.max(total, 1) + z ** 2 / 4)) / (total + z ** 2);
  return [Math.max(0, centre - margin), Math.min(1, centre + margin)];
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
