import { quantile } from '../src-main/contract/thresholds';
import { printTable } from './bench-setup';

export interface Timing {
  firstWord: number;
  /** Between streamed pieces, which are single tokens. */
  gaps: number[];
}

export async function timePieces(pieces: AsyncIterable<unknown>): Promise<Timing> {
  const started = performance.now();
  const times: number[] = [];
  for await (const piece of pieces) if (piece !== undefined) times.push(performance.now());
  return {
    firstWord: (times[0] ?? performance.now()) - started,
    gaps: times.slice(1).map((time, n) => time - times[n]!),
  };
}

export const median = (values: number[]): number =>
  quantile(
    values.toSorted((a, b) => a - b),
    0.5,
  );

/** Beside the best of the first `peers` contestants. Each one's first turn is left out, as it loads the profile. */
export function printTimings(title: string, timings: Record<string, Timing[]>, peers = 1): void {
  const rows = Object.entries(timings).map(([name, [, ...warm]]) => ({
    name,
    firstWord: median(warm.map(({ firstWord }) => firstWord)),
    rate: 1000 / median(warm.flatMap(({ gaps }) => gaps)),
  }));
  const peer = {
    rate: Math.max(...rows.slice(0, peers).map(({ rate }) => rate)),
    firstWord: Math.min(...rows.slice(0, peers).map(({ firstWord }) => firstWord)),
  };
  printTable(
    title,
    rows.map(({ name, firstWord, rate }) => ({
      through: name,
      'tokens a second': `${rate.toFixed(1)} (${(rate / peer.rate).toFixed(2)}×)`,
      'ms to the first word': `${firstWord.toFixed(0)} (${(firstWord / peer.firstWord).toFixed(2)}×)`,
    })),
  );
}
