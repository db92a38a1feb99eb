import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { words } from '../src-main/characters/words';
import type { Kind } from '../src-main/contract/queries';
import { oneHot, scoreOutputs } from '../src-main/tuning/gate';

/** The gate's own recipe on tf-idf of words and word pairs: how far wording alone gives the kind away. */
export function fitWords(train: { question: string; kind: Kind }[]): (question: string) => number {
  const grams = (text: string): Set<string> =>
    new Set(words(text).flatMap((word, n, all) => [word, `${all[n - 1] ?? ''} ${word}`]));
  const counts = new Map<string, number>();
  for (const { question } of train) for (const gram of grams(question)) counts.set(gram, (counts.get(gram) ?? 0) + 1);
  const embed = (text: string): Map<string, number> => {
    const weights = [...grams(text)].map((gram) => [gram, Math.log(train.length / (counts.get(gram) ?? 1))] as const);
    const length = Math.hypot(...weights.map(([, weight]) => weight));
    return new Map(weights.map(([gram, weight]) => [gram, weight / length]));
  };
  const rows = train.map(({ question }) => embed(question));
  const similarities = (vector: Map<string, number>): number[] => {
    const entries = [...vector];
    return rows.map((row) => entries.reduce((sum, [gram, weight]) => sum + weight * (row.get(gram) ?? 0), 0));
  };
  const targets = new Matrix(train.map(({ kind }) => oneHot(kind)));
  const system = new Matrix(rows.map(similarities));
  const symmetric = system.add(system.transpose()).div(2).add(Matrix.eye(rows.length));
  const shares = new CholeskyDecomposition(symmetric).solve(targets.subRowVector(targets.mean('column')));
  return (question) =>
    scoreOutputs(
      Matrix.rowVector(similarities(embed(question)))
        .mmul(shares)
        .getRow(0),
    ).score;
}
