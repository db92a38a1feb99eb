import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { characterFromCard } from '../characters/character';
import { openCharacter } from '../characters/library';
import { placeQueries } from '../conflicts/splits';
import type { CallOutput } from '../contract/calls';
import type { Pack, PackedCharacter } from '../contract/packs';
import type { Job } from '../contract/progress';
import { addModel } from '../models/add-model';
import { stampOf } from '../models/gguf-file';
import type { Services } from '../services';
import { typedPath } from '../store/input-files';
import { packFile, PackFolder } from '../store/pack-folder';
import type { WithVectors } from '../store/vector-document';
import { inputsOf, queriesForTuning } from '../tuning/subject';
import { actorsOf, floatsOf } from './packed-character';
import { publicCard } from './public-card';

const modelIdOf = ({ model }: Pack): string => model.hash.slice(0, 12);

/** Whether this character of the workspace would play just as the packed one does. */
async function playsAs({ workspace }: Services, id: string, pack: Pack, packed: PackedCharacter): Promise<boolean> {
  const card = await workspace.readCard(id);
  if (!card) return false;
  const tuning = await workspace.tunings(id, modelIdOf(pack)).find(packed.tuning.gate.method);
  const pins = await workspace.queries(id).readPins();
  const essence = (own: PackedCharacter['tuning'] | null, pinned: PackedCharacter['pins']): unknown => [
    [own?.id, own?.threshold, own?.strength, own?.openings, own?.recipe],
    pinned.map((pin) => [pin.id, pin.kind]),
  ];
  return isDeepStrictEqual(
    [publicCard(card), essence(tuning, pins)],
    [packed.card, essence(packed.tuning, packed.pins)],
  );
}

/** A character that differs from the packed one is the author's work, so the packed one comes in beside it. */
async function importCharacter(services: Services, pack: WithVectors<Pack>, packed: PackedCharacter): Promise<string> {
  const { workspace } = services;
  for (const { id, name } of await workspace.listCharacters()) {
    if (name === packed.name && (await playsAs(services, id, pack.record, packed))) return id;
  }
  const id = await workspace.createCharacter(packed.card);
  const unplaced = packed.pins.map((pin) => ({ ...pin, response: '', evidence: '' }));
  const pins = placeQueries(characterFromCard(id, packed.card), [], unplaced);
  if (pins.length > 0) await workspace.queries(id).updatePins(() => pins.map((pin) => ({ ...pin, split: 'train' })));
  const character = await openCharacter(workspace, id);
  const inputs = inputsOf(character, await queriesForTuning(services, character));
  await workspace
    .tunings(id, modelIdOf(pack.record))
    .save(packed.tuning.gate.method, floatsOf(pack, packed), () => ({
      ...packed.tuning,
      model: pack.record.model,
      inputs,
    }));
  return id;
}

export async function importPack(services: Services, typed: string, job: Job): Promise<CallOutput<'packs.import'>> {
  const path = typedPath(typed);
  const folder = new PackFolder(basename(path) === packFile ? dirname(path) : path);
  const pack = await folder.read();
  // Unpacking every character first means that a damaged pack adds none.
  const actors = actorsOf(pack);
  const { name, hash, file } = pack.record.model;
  const source = join(folder.path, file);
  const known = (await services.models.all()).find((one) => one.hash === hash);
  const model = known ?? ((await stampOf(source)) && (await addModel(services, { source }, job)));

  const characters = [];
  for (const { packed } of actors)
    characters.push({ id: await importCharacter(services, pack, packed), name: packed.name });
  return { characters, model: { id: model?.hash === hash ? model.id : null, name } };
}
