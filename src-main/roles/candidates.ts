import { ownWords, type Candidate } from '../contract/roles';
import type { Directions } from './directions';

export const coefficients = [1, 3];
/** Later layers lie too near the output, where a direction would only favour a letter. */
const searchedDepth = 0.8;

/** Equation 6 of the paper, without block 0, which llama.cpp cannot steer. */
export function fullGrid({ layers, positions }: Pick<Directions, 'layers' | 'positions'>): Candidate[] {
  return layers
    .slice(1, Math.max(2, Math.floor(layers.length * searchedDepth)))
    .flatMap((layer) =>
      positions
        .filter((position) => position !== ownWords)
        .flatMap((position) => coefficients.map((coefficient) => ({ layer, position, coefficient }))),
    );
}

/**
 * `count` of the grid, evenly over the layers, while positions and coefficients take turns. Neighbours in the grid
 * act much alike, so thinning it loses less than asking each candidate only a question or two.
 */
export function spreadOver(grid: Candidate[], count: number): Candidate[] {
  if (count >= grid.length) return grid;
  const layers = [...new Set(grid.map(({ layer }) => layer))];
  const perLayer = grid.length / layers.length;
  return Array.from(
    { length: count },
    (_, n) => grid[Math.floor(((n + 0.5) * layers.length) / count) * perLayer + perLayer - 1 - (n % perLayer)]!,
  );
}
