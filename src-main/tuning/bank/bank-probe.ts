import type { Kind } from '../../contract/queries';
import type { Example } from '../examples';
import { oneHot, scoreOutputs, type GateScore } from '../gate';
import { centreTargets, Ridge, type Linear } from '../maths/ridge';

/** Chosen by holding out bank characters; anything from 0.03 to 0.3 does about as well. */
export const bankPenalty = 0.1;
const folds = 5;

export interface BankProbe<Source> {
  probe: Linear;
  /** Each query's score from a probe that never saw its character. */
  heldOut: (Omit<Source, 'score'> & { score: number; likely: GateScore['kind'] })[];
}

/** Fits a head for each kind on the examples of several characters. */
export async function fitBankProbe<Source extends { kind: Kind }>(
  byCharacter: Example<Source>[][],
  onProgress?: (share: number) => void,
): Promise<BankProbe<Source>> {
  const examples = byCharacter.flatMap((group, character) => group.map((example) => ({ ...example, character })));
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

  // Neighbours share a fold: the bank's genres take turns, so every genre stays in every fit.
  const foldOf = (row: number): number => Math.floor((examples[row]!.character * folds) / byCharacter.length);
  const predictions = await ridge.crossPredict(rows, foldOf, centred, bankPenalty);
  const { weights, biases } = ridge.fit(rows, centred, bankPenalty);
  return {
    probe: { weights, biases: withMeans(biases) },
    heldOut: examples.map(({ query }, row) => {
      const { score, kind } = scoreOutputs(withMeans(predictions.get(row)!));
      return { ...query, score, likely: kind };
    }),
  };
}
