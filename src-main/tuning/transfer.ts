import { OffbookError } from '../contract/errors';
import { startStage, type Job } from '../contract/progress';
import type { Query } from '../contract/queries';
import { calibrate, canSetThreshold, meanGoodScore, type ScoredQuery } from './calibration';
import { planFor, scoreMessage } from './gate';
import type { Scored } from './maths/ranking';
import { readMessages, type Reader } from './readings';
import type { Subject } from './subject';
import type { Fitted, Tuning } from './tuning';

/** Applies a tuning's gate and directions elsewhere, and sets its threshold anew on the queries there. */
export async function transferTuning(
  reader: Reader,
  target: Subject,
  queries: Query[],
  source: Subject & Tuning,
  job: Job,
): Promise<Fitted> {
  const { character, model } = target;
  const { gate, directions, record } = source;
  if (record.model.layers !== model.layers || record.model.width !== model.width) {
    throw new OffbookError(
      'model',
      `${record.model.name} and ${model.name} differ in shape, so a tuning cannot move between them. Tune instead.`,
    );
  }
  const sameCharacter = source.character.id === character.id;
  if (sameCharacter && record.model.hash === model.hash) {
    throw new OffbookError(
      'input',
      'That is this very tuning. Name another character or another model to borrow from.',
    );
  }
  if (!canSetThreshold(queries)) {
    throw new OffbookError(
      'input',
      `Setting a borrowed threshold takes about 25 answerable queries. Import more for ${character.name}, or tune instead.`,
    );
  }

  // The gate has seen its own character's train split, so those scores are no guide. Its own quantiles stand in.
  const unseen = queries.filter(({ split }) => !sameCharacter || split !== 'train');
  const onRead = startStage(job, 'Reading the queries', unseen.length);
  const states = await readMessages(reader, character, unseen, planFor(gate), { signal: job.signal, onRead });
  const scored: ScoredQuery[] = unseen.map((query, index) => ({
    ...query,
    score: scoreMessage(gate, states[index]!).score,
  }));
  const onValidation = (scores: (Scored & { split?: string })[]): number =>
    meanGoodScore(scores.filter(({ split }) => split === 'validation'));
  const prior = sameCharacter
    ? record.goodScores.map((score) => score + onValidation(scored) - onValidation(record.scores))
    : undefined;
  const replaced = await target.shelf.find(gate.method);
  return {
    ...record,
    gate,
    directions,
    ...calibrate(scored, prior),
    transfer: {
      character: source.character.name,
      model: record.model.name,
      sourceAuroc: record.test?.gate.auroc ?? null,
      ownAuroc: (replaced?.transfer ? replaced.transfer.ownAuroc : replaced?.test?.gate.auroc) ?? null,
    },
  };
}
