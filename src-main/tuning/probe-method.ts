import type { Character } from '../characters/character';
import { startStage, type Job } from '../contract/progress';
import type { Query } from '../contract/queries';
import type { Method, Recipe } from '../contract/tunings';
import { obtainBankGate } from './bank/bank-gate';
import { calibrate } from './calibration';
import { measureDirections, poolDirections } from './directions';
import { readExamples } from './examples';
import type { Reader } from './readings';
import { searchRecipe } from './recipe-search';
import { refineProbe } from './refine';
import { unpackVectors, type Fitted } from './tuning';

/** The bank's direction for a kind counts for as much as this many of the author's replies. */
const bankDirectionWeight = 30;

export interface ProbeOptions {
  method: Exclude<Method, 'paper'>;
  /** A recipe to keep, or the seconds to search for one. */
  recipe: Recipe | number;
}

/** The default method: the bank's gate and directions, refined by whatever queries the character has. */
export async function fitProbe(
  reader: Reader,
  character: Character,
  queries: Query[],
  { method, recipe }: ProbeOptions,
  job: Job,
): Promise<Fitted> {
  const bankGate = await obtainBankGate(reader, { whole: false }, job);
  const bank = unpackVectors(bankGate);
  const onRead = startStage(job, 'Reading the queries', queries.length);
  const examples = await readExamples(reader, character, queries, { method, signal: job.signal, onRead });

  startStage(job, 'Fitting the gate');
  const { probe, refined, scored, shift } = await refineProbe(bank.gate, examples);
  const prior = bank.directions.byKind.map((vector) => ({ vector, count: bankDirectionWeight }));
  const own = measureDirections(examples.filter(({ query }) => query.split === 'train'));
  const directions = { layers: bank.directions.layers, byKind: poolDirections([prior, own]) };
  const calibration = calibrate(
    scored,
    bankGate.record.goodScores.map((score) => score + shift),
  );
  return {
    gate: { ...bank.gate, ...probe, method },
    directions,
    recipe:
      typeof recipe === 'number' ? await searchRecipe(reader, character, queries, directions, recipe, job) : recipe,
    ...calibration,
    // A few dots make no picture.
    scores: calibration.scores.length >= 10 ? calibration.scores : bankGate.record.scores,
    bank: bankGate.record.bank,
    refined,
    transfer: null,
  };
}
