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
  const parts = examples.flatMap((example) => example.parts.map(({ states }) => ({ example, states })));
  const wanted = [...parts.keys()];
  // Nothing says which part of a long conflict is the false one, so long messages only help to set the threshold.
  const train = wanted.filter((row) => parts[row]!.example.parts.length === 1);
  const ridge = await Ridge.prepare(
    parts.map(({ states }) => states),
    {
      typical: train.map((row) => parts[row]!.states),
      onRow: (done) => onProgress?.(0.7 * (done / parts.length) ** 2),
    },
  );
  const { centred, means } = centreTargets(
    parts.map(({ example }) => oneHot(example.query.kind)),
    train,
  );
  const withMeans = (outputs: number[]): number[] => outputs.map((output, kind) => output + means[kind]!);

  const foldOf = (row: number): number => byCharacter.findIndex(({ genre }) => genre === parts[row]!.example.genre);
  const predictions = await ridge.crossPredict({ train, wanted }, foldOf, centred, bankPenalty);
  const { weights, biases } = ridge.fit(train, centred, bankPenalty);
  let row = 0;
  return {
    probe: { weights, biases: withMeans(biases) },
    heldOut: examples.map(({ query, genre, parts: own }) => ({
      ...query,
      genre,
      score: Math.max(...own.map(() => scoreOutputs(withMeans(predictions.get(row++)!)).score)),
    })),
  };
}
