import { setImmediate as breathe } from 'node:timers/promises';
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { combine, concatenate, dot, mean, variance } from './vectors';

export interface Linear {
  /** [output][feature] */
  weights: Float32Array;
  biases: number[];
}

/**
 * Ridge regression on standardised features, through the origin. There are far more features than examples, so it
 * is solved in the dual: the similarities are computed once, and each fit on a subset is then cheap.
 */
export class Ridge {
  private constructor(
    private readonly rows: Float32Array[],
    private readonly centre: Float32Array,
    private readonly scale: Float32Array,
    private readonly similarities: Matrix,
  ) {}

  /** With no intercept, the centre has to be that of rows like the ones fitted on: the `typical` ones. */
  static async prepare(
    features: Float32Array[],
    { typical = features, onRow }: { typical?: Float32Array[]; onRow?: (done: number) => void } = {},
  ): Promise<Ridge> {
    const centre = mean(typical);
    // Dividing by the feature count too makes a penalty mean the same on any model.
    const scale = variance(typical).map((value) => (value > 1e-12 ? 1 / Math.sqrt(value * centre.length) : 0));
    const rows = features.map((row) => row.map((value, i) => (value - centre[i]!) * scale[i]!));
    const similarities = new Matrix(rows.length, rows.length);
    for (const [i, row] of rows.entries()) {
      for (let j = 0; j <= i; j++) {
        const similarity = dot(row, rows[j]!);
        similarities.set(i, j, similarity).set(j, i, similarity);
      }
      onRow?.(i + 1);
      await breathe();
    }
    return new Ridge(rows, centre, scale, similarities);
  }

  /** Fits on the `train` rows and predicts the `others`. `targets` is [row][output], for all rows. */
  predict(train: number[], others: number[], targets: number[][], penalty: number): number[][] {
    if (others.length === 0) return [];
    if (train.length === 0) return others.map((row) => targets[row]!.map(() => 0));
    return this.similarities
      .selection(others, train)
      .mmul(this.solve(train, targets, penalty))
      .to2DArray();
  }

  /** Predicts each wanted row from the `train` rows outside its fold. */ async crossPredict(
    { train, wanted }: { train: number[]; wanted: number[] },
    foldOf: (row: number) => number,
    targets: number[][],
    penalty: number,
  ): Promise<Map<number, number[]>> {
    const predictions = new Map<number, number[]>();
    for (const fold of new Set(wanted.map(foldOf))) {
      const held = wanted.filter((row) => foldOf(row) === fold);
      const others = train.filter((row) => foldOf(row) !== fold);
      this.predict(others, held, targets, penalty).forEach((outputs, n) => predictions.set(held[n]!, outputs));
      await breathe();
    }
    return predictions;
  }

  /** The fit as weights on raw features. */
  fit(train: number[], targets: number[][], penalty: number): Linear {
    const rows = train.map((row) => this.rows[row]!);
    const weights = this.solve(train, targets, penalty)
      .transpose()
      .to2DArray()
      .map((shares) => combine(rows, shares).map((weight, i) => weight * this.scale[i]!));
    return { weights: concatenate(weights), biases: weights.map((output) => -dot(output, this.centre)) };
  }

  private solve(train: number[], targets: number[][], penalty: number): Matrix {
    const system = this.similarities.selection(train, train).add(Matrix.eye(train.length).mul(penalty));
    return new CholeskyDecomposition(system).solve(new Matrix(train.map((row) => targets[row]!)));
  }
}

/** Takes each output's mean over `rows` away from all targets, and gives those means. */
export function centreTargets(targets: number[][], rows: number[]): { centred: number[][]; means: number[] } {
  const means = new Matrix(rows.map((row) => targets[row]!)).mean('column');
  return { centred: targets.map((outputs) => outputs.map((value, output) => value - means[output]!)), means };
}
