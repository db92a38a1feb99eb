import type { Kind } from '../../contract/queries';
import type { Example } from '../examples';
import { oneHot, scoreOutputs } from '../gate';
import { centreTargets, Ridge, type Linear } from '../maths/ridge';

/** Chosen by holding out the bank's genres. */
const bankPenalty = 0.3;

export interface BankProbe<Source> {
  probe: Linear;
  /** Each query's score from a probe that never saw its genre. */
  heldOut: (Omit<Source, 'score'> & { score: number; genre: string })[];
}

/** Fits a head for each kind on the examples of several characters. */
export async function fitBankProbe<Source extends { kind: Kind }>(
  byCharacter: { genre: string; examples: Example<Source>[] }[],
  onProgress?: (share: number) => void,
): Promise<BankProbe<Source>> {
  const examples = byCharacter.flatMap((one) => one.examples.map((example) => ({ ...example, genre: one.genre })));
  const rows = [...examples.keys()];
  const ridge = await Ridge.prepare(
    examples.map(({ features }) => features),
    (done) => onProgress?.(0.7 * (done / rows.length) ** 2),
  );
  const { centred, means } = centreTargets(
    examples.map(({ query }) => oneHot(query.kind)),
    rows,
  );
  const withMeans = (outputs: number[]): number[] => outputs.map((output, kind) => output + means[kind]!);

  const foldOf = (row: number): number => byCharacter.findIndex(({ genre }) => genre === examples[row]!.genre);
  const predictions = await ridge.crossPredict(rows, foldOf, centred, bankPenalty);
  const { weights, biases } = ridge.fit(rows, centred, bankPenalty);
  return {
    probe: { weights, biases: withMeans(biases) },
    heldOut: examples.map(({ query, genre }, row) => ({
      ...query,
      genre,
      score: scoreOutputs(withMeans(predictions.get(row)!)).score,
    })),
  };
}
