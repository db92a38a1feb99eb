import type { Character } from '../characters/character';
import { OffbookError } from '../contract/errors';
import { startStage, type Job } from '../contract/progress';
import type { Query } from '../contract/queries';
import { calibrate, canSetThreshold, foldOf, hasBothSides } from './calibration';
import { lastToken } from './gate';
import { layerBand } from './layers';
import { auroc } from './maths/ranking';
import { combine, concatenate, cosine, divide, mean, variance } from './maths/vectors';
import { readMessages, type Reader } from './readings';
import type { Fitted } from './tuning';

/**
 * Step 2 of section 6.1 of RoleRef: the centre of the differences, with high-variance components zeroed. Taken over
 * every pair, the differences' variance is the sum of the two sides'. The paper's code keeps half the components.
 */
export function maskedDirection(conflicting: Float32Array[], answerable: Float32Array[]): Float32Array {
  const centre = combine([mean(conflicting), mean(answerable)], [1, -1]);
  const spread = combine([variance(conflicting), variance(answerable)], [1, 1]);
  const noisiestFirst = [...spread.keys()].sort((a, b) => spread[b]! - spread[a]!);
  for (const component of noisiestFirst.slice(0, centre.length >> 1)) centre[component] = 0;
  return centre;
}

/** The paper's method. It takes its direction from setting conflicts alone, and leaves the layers open. */
export async function fitPaper(reader: Reader, character: Character, queries: Query[], job: Job): Promise<Fitted> {
  const inSplit = (split: Query['split']): Query[] => queries.filter((query) => query.split === split);
  const used = inSplit('train').filter(({ kind }) => kind === 'setting' || kind === 'answerable');
  const folds = new Set(used.map(foldOf));
  const withoutFold = (fold: number): Query[] => used.filter((query) => foldOf(query) !== fold);
  if (
    !canSetThreshold(queries) ||
    !hasBothSides(used, 2) ||
    ![...folds].every((fold) => hasBothSides(withoutFold(fold), 1)) ||
    !hasBothSides(inSplit('validation'), 1)
  ) {
    throw new OffbookError(
      'input',
      `The paper's method needs about 25 answerable and 10 setting queries for ${character.name}. Import more.`,
    );
  }

  const layers = layerBand(reader.record.layers, 0.42, 0.71);
  const onRead = startStage(job, 'Reading the queries', queries.length);
  const readings = await readMessages(
    reader,
    character,
    queries,
    { layers, spans: lastToken },
    { signal: job.signal, onRead },
  );
  const states = new Map(queries.map((query, index) => [query, divide(readings[index]![0]!.states, layers.length)]));
  const directionAt = (layer: number, from: Query[]): Float32Array => {
    const of = (kind: Query['kind']): Float32Array[] =>
      from.filter((query) => query.kind === kind).map((query) => states.get(query)![layer]!);
    return maskedDirection(of('setting'), of('answerable'));
  };

  const directions = layers.map((_, layer) => directionAt(layer, used));
  const validation = directions.map((direction, layer) =>
    auroc(
      inSplit('validation').map((query) => ({
        kind: query.kind,
        score: cosine(direction, states.get(query)![layer]!),
      })),
    ),
  );
  const best = validation.indexOf(Math.max(...validation));
  const heldOut = new Map([...folds].map((fold) => [fold, directionAt(best, withoutFold(fold))]));
  const scored = queries.map((query) => {
    const direction = (query.split === 'train' && heldOut.get(foldOf(query))) || directions[best]!;
    return { ...query, score: cosine(direction, states.get(query)![best]!) };
  });

  return {
    gate: { method: 'paper', layers: [layers[best]!], weights: directions[best]!, biases: [] },
    directions: { layers, byKind: [concatenate(directions)] },
    recipe: {
      layers,
      scale: 0.5,
      steeredTokens: null,
      perKind: false,
      instruct: false,
      lorePlacement: 'note',
      stockOpening: false,
      retells: false,
    },
    ...calibrate(scored),
    bank: null,
    refined: false,
    transfer: null,
  };
}
