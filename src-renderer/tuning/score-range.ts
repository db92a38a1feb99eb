export type Range = [number, number];

/** The span of scores that charts and sliders show: all that were seen, and a margin. */
export function scoreRange({ scores, goodScores }: { scores: { score: number }[]; goodScores: number[] }): Range {
  const all = [...scores.map(({ score }) => score), ...goodScores].sort((a, b) => a - b);
  const [low, high] = [all[0]!, all.at(-1)!];
  const margin = (high - low) * 0.04 || 1;
  return [low - margin, high + margin];
}

/** Where a score lies in the range, from 0 to 1. */
export function positionIn([low, high]: Range, score: number): number {
  return Math.min(1, Math.max(0, (score - low) / (high - low)));
}
