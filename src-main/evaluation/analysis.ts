import { setImmediate as breathe } from 'node:timers/promises';
import type { Character } from '../characters/character';
import { openCharacter } from '../characters/library';
import type { ParsedInput } from '../contract/calls';
import { OffbookError } from '../contract/errors';
import type { Analysis } from '../contract/evaluation-calls';
import { startStage, type Job } from '../contract/progress';
import type { Query } from '../contract/queries';
import { fires } from '../contract/thresholds';
import type { Steering } from '../engine/protocol';
import type { Services } from '../services';
import { hasBothSides } from '../tuning/calibration';
import { lastToken } from '../tuning/gate';
import { divide, dot } from '../tuning/maths/vectors';
import { readMessages } from '../tuning/readings';
import { planRejection } from '../tuning/rejection';
import { findSubject, loadTuning, openReader, queriesForTuning, viewOf } from '../tuning/subject';
import { isTaught, probeAccuracies, probeSeeds } from './layer-probes';
import { takeEvenly } from './sampling';

/** The paper's samples are of about this size, and more dots would only hide each other. */
const mostQueries = { own: 250, other: 100 };
const fewestPerSide = 10;
const mapSteps = 500;

/** t-SNE on the angles between states, as a few huge components would rule plain distances. */
export async function layOutMap(states: Float32Array[], job: Job): Promise<number[][]> {
  const { TSNE } = await import('@saehrimnir/druidjs');
  const lengths = states.map((one) => Math.sqrt(dot(one, one)) || 1);
  const distances = states.map((a, i) =>
    states.map((b, j) => Math.max(0, 1 - dot(a, b) / (lengths[i]! * lengths[j]!))),
  );
  const map = new TSNE(distances, { metric: 'precomputed', perplexity: Math.min(30, states.length / 4), seed: 1 });
  const advance = startStage(job, 'Drawing the map', mapSteps);
  let [points, step] = [[] as number[][], 0];
  for (points of map.generator(mapSteps)) {
    advance(++step);
    await breathe(undefined, { signal: job.signal });
  }
  return points;
}

/** Section 5 and appendix D.2 of RoleRef, on the last token of each prompt. */
export async function analyse(
  services: Services,
  input: ParsedInput<'evaluation.analyse'>,
  job: Job,
): Promise<Analysis> {
  const subject = await findSubject(services, input);
  const { character, model } = subject;
  const { record, directions } = await loadTuning(subject, input.method);
  const sample = (all: Query[], most: number): Query[] =>
    takeEvenly(
      all.filter(({ pinOnly }) => !pinOnly),
      ({ kind }) => kind,
      most,
    );
  const all = await queriesForTuning(services, character);
  const queries = sample(all, mostQueries.own);
  if (!hasBothSides(queries.filter(isTaught), fewestPerSide)) {
    throw new OffbookError(
      'input',
      `The analysis needs ${fewestPerSide} answerable queries, and as many setting or fact conflicts. Write more.`,
    );
  }
  if (viewOf(record, character, all).stale) {
    throw new OffbookError(
      'input',
      `${character.name} or its queries have changed since the tuning. Tune again first.`,
    );
  }
  if (record.transfer)
    throw new OffbookError('input', 'A borrowed tuning has no held-out score for each query. Tune again first.');
  const others = await Promise.all(input.others.map((reference) => openCharacter(services.workspace, reference)));

  const reader = await openReader(services, model, job.signal);
  const last = model.layers - 1;
  const read = async (
    whose: Character,
    some: Query[],
    layers: number[],
    steering?: Steering,
  ): Promise<Float32Array[]> => {
    const onRead = startStage(job, `Reading ${whose.name}’s queries${steering ? ', steered' : ''}`, some.length);
    const messages = some.map(({ question, before }) => ({ question, before }));
    const parts = await readMessages(
      reader,
      whose,
      messages,
      { layers, spans: lastToken, steering },
      { signal: job.signal, onRead },
    );
    return parts.map(([part]) => part!.states);
  };
  const everyLayer = Array.from({ length: model.layers }, (_, layer) => layer);
  const states = (await read(character, queries, everyLayer)).map((one) => divide(one, model.layers));
  const atLayer = (layer: number): Float32Array[] => states.map((one) => one[layer]!);

  // The stored scores are held out. The gate itself has learnt from some of these queries.
  const scores = new Map(record.scores.map(({ kind, question, score }) => [`${kind} ${question}`, score]));
  const fired = queries.filter(({ kind, question }) =>
    fires(scores.get(`${kind} ${question}`) ?? -Infinity, record.threshold),
  );
  const steered = await read(character, fired, [last], planRejection(character, directions, record, null, 0).steering);
  const edited = await probeAccuracies(
    queries,
    queries.map((query, at) => steered[fired.indexOf(query)] ?? states[at]![last]!),
  );

  const advance = startStage(job, 'Fitting a probe on each layer', model.layers);
  const layers = [];
  for (const layer of everyLayer) {
    job.signal.throwIfAborted();
    advance(layers.push(await probeAccuracies(queries, atLayer(layer))));
  }

  const dots = queries.map((query, at) => ({ whose: character, query, state: states[at]![last]! }));
  for (const whose of new Map(others.filter(({ id }) => id !== character.id).map((one) => [one.id, one])).values()) {
    const theirs = sample(await queriesForTuning(services, whose), mostQueries.other);
    dots.push(...(await read(whose, theirs, [last])).map((state, at) => ({ whose, query: theirs[at]!, state })));
  }
  const points = await layOutMap(
    dots.map(({ state }) => state),
    job,
  );
  const map = dots.map(({ whose, query: { id, kind, question } }, at) => {
    const [x = 0, y = 0] = points[at]!;
    return { character: whose.id, name: whose.name, query: id, kind, question, x, y };
  });
  return { seeds: probeSeeds, layers, edited, map };
}
