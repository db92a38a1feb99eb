import type { Query } from '../contract/queries';
import { foldOf, hasBothSides, meanGoodScore, type ScoredQuery } from './calibration';
import type { Example } from './examples';
import { oneHot, probeOutputs, scoreMessage, scoreOutputs, type Gate } from './gate';
import { auroc } from './maths/ranking';
import { centreTargets, Ridge, type Linear } from './maths/ridge';
import { combine } from './maths/vectors';

/** From the gentlest correction to the strongest. */
const penalties = [3, 1, 0.3, 0.1];

export interface Refinement {
  probe: Linear;
  refined: boolean;
  /** Each query's score from a probe that was not fitted on its topic. */
  scored: ScoredQuery[];
  /** How far the correction moves good messages' scores on average. */
  shift: number;
}

/**
 * Fits a correction to the bank's probe on the author's train split. It is kept only if it ranks the held-out
 * queries better, and the validation split by itself no worse.
 */
export async function refineProbe(bank: Gate, examples: Example<Query>[]): Promise<Refinement> {
  // A long message is learnt from by the part that the bank's gate suspects most.
  const features = examples.map(({ parts }) => scoreMessage(bank, parts).states);
  const outputs = features.map((states) => probeOutputs(bank, states));
  const scoreAll = (corrections?: Map<number, number[]>): ScoredQuery[] =>
    examples.map(({ query }, row) => {
      const corrected = outputs[row]!.map((output, kind) => output + (corrections?.get(row)?.[kind] ?? 0));
      return { ...query, score: scoreOutputs(corrected).score };
    });
  const unrefined = { probe: bank, refined: false, scored: scoreAll(), shift: 0 };
  const inSplit = (split: Query['split']): Query[] => unrefined.scored.filter((query) => query.split === split);
  if (!hasBothSides(inSplit('validation'), 3) || inSplit('train').length === 0) return unrefined;

  const rows = [...examples.keys()];
  const train = rows.filter((row) => examples[row]!.query.split === 'train');
  const others = rows.filter((row) => examples[row]!.query.split !== 'train');
  const errors = examples.map(({ query }, row) =>
    oneHot(query.kind).map((target, kind) => target - outputs[row]![kind]!),
  );
  // Centred, so that the mix of kinds which the author happened to write does not move the scores.
  const { centred } = centreTargets(errors, train);
  const ridge = await Ridge.prepare(features);

  const heldOut = (scored: ScoredQuery[]): number => auroc(scored.filter(({ split }) => split !== 'test'));
  const validation = (scored: ScoredQuery[]): number => auroc(scored.filter(({ split }) => split === 'validation'));
  let best: { penalty?: number; scored: ScoredQuery[] } = unrefined;
  for (const penalty of penalties) {
    const corrections = await ridge.crossPredict(
      { train, wanted: train },
      (row) => foldOf(examples[row]!.query),
      centred,
      penalty,
    );
    ridge.predict(train, others, centred, penalty).forEach((correction, n) => corrections.set(others[n]!, correction));
    const scored = scoreAll(corrections);
    if (heldOut(scored) > heldOut(best.scored) && validation(scored) >= validation(unrefined.scored))
      best = { penalty, scored };
  }
  if (best.penalty === undefined) return unrefined;

  const correction = ridge.fit(train, centred, best.penalty);
  const probe = {
    weights: combine([bank.weights, correction.weights], [1, 1]),
    biases: bank.biases.map((bias, kind) => bias + correction.biases[kind]!),
  };
  const meanOf = (scored: ScoredQuery[]): number =>
    meanGoodScore(scored.filter(({ split, pinOnly }) => split !== 'test' && !pinOnly));
  return { probe, refined: true, scored: best.scored, shift: meanOf(best.scored) - meanOf(unrefined.scored) };
}
