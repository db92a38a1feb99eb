import type { Character } from '../characters/character';
import { openCharacter } from '../characters/library';
import { promptVersion } from '../characters/prompt';
import { readConflictSet } from '../conflicts/conflict-set';
import { OffbookError } from '../contract/errors';
import { findByIdOrName } from '../contract/lookup';
import type { ModelRecord } from '../contract/models';
import type { Query } from '../contract/queries';
import { thresholdFor } from '../contract/thresholds';
import { defaultFalseAlarms, type Method, type TuningRecord, type TuningView } from '../contract/tunings';
import { openModel } from '../models/open-model';
import type { Services } from '../services';
import { digest } from '../store/digest';
import { floatBytes } from '../store/files';
import type { TuningShelf } from '../store/tuning-shelf';
import type { Reader } from './readings';
import { packVectors, unpackVectors, type Fitted, type Tuning } from './tuning';

/** Fitting grows with the cube of the queries, and the gate gains little from more. */
const mostQueries = 1500;

/** A character on a model, and where their tunings are kept. */
export interface Subject {
  character: Character;
  model: ModelRecord;
  shelf: TuningShelf;
}

export async function findSubject(services: Services, input: { character: string; model: string }): Promise<Subject> {
  const character = await openCharacter(services.workspace, input.character);
  const model = findByIdOrName(await services.models.all(), input.model, 'model');
  return { character, model, shelf: services.workspace.tunings(character.id, model.id) };
}

export async function openReader(services: Services, model: ModelRecord, signal: AbortSignal): Promise<Reader> {
  return { record: model, engine: await openModel(services, model, signal), cache: services.cache };
}

/** The queries that tuning uses: the pinned ones, then a stable sample of the rest. */
export async function queriesForTuning(services: Services, character: Character): Promise<Query[]> {
  return (await readConflictSet(services.workspace.queries(character.id))).slice(0, mostQueries);
}

export function inputsOf({ profile, reminder, lore, scan }: Character, queries: Query[]): string {
  const used = queries.map(({ kind, question, response, before, split }) => [kind, question, response, before, split]);
  return digest([promptVersion, profile, reminder, lore, scan, used]);
}

export function viewOf(record: TuningRecord, character: Character, queries: Query[]): TuningView {
  return { ...record, stale: record.inputs !== inputsOf(character, queries) };
}

export function notTuned({ character, model }: Subject, method?: Method): OffbookError {
  const how = method ? ` with the ${method} method` : '';
  return new OffbookError(
    'missing',
    `${character.name} is not tuned for ${model.name}${how}. Run "offbook tune" first.`,
  );
}

export async function loadTuning(subject: Subject, method?: Method): Promise<Tuning> {
  const stored = await subject.shelf.load(method);
  if (!stored) throw notTuned(subject, method);
  const { model } = stored.record;
  if (model.hash !== subject.model.hash) {
    throw new OffbookError(
      'model',
      `This tuning was made for ${model.name}, not for ${subject.model.name}. Tune again, or transfer it.`,
    );
  }
  return { record: stored.record, ...unpackVectors(stored) };
}

/** Saves a fit. The author's false-alarm rate, strength and openings carry over from the tuning it replaces. */
export async function saveTuning(
  { character, model, shelf }: Subject,
  fitted: Fitted,
  queries: Query[],
  wantedFalseAlarms?: number,
): Promise<TuningView> {
  const floats = packVectors(fitted);
  const record = await shelf.save(fitted.gate.method, floats, (previous) => {
    const falseAlarms = wantedFalseAlarms ?? previous?.falseAlarms ?? defaultFalseAlarms;
    return {
      ...fitted,
      id: digest([digest(floatBytes(floats)), character.id, model.hash, fitted.gate.method, fitted.recipe], 12),
      madeAt: new Date().toISOString(),
      model,
      inputs: inputsOf(character, queries),
      threshold: thresholdFor(fitted.goodScores, falseAlarms),
      falseAlarms,
      strength: previous?.strength ?? 1,
      recipe: { ...fitted.recipe, retells: (previous ?? fitted).recipe.retells },
      openings: previous?.openings ?? {},
      directionLayers: fitted.directions.layers,
    };
  });
  return viewOf(record, character, queries);
}
