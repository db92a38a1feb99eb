import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { openCharacter } from '../characters/library';
import type { CallOutput } from '../contract/calls';
import { modelIdFor } from '../contract/models';
import type { Pack, PackedCharacter } from '../contract/packs';
import type { Job } from '../contract/progress';
import type { Query } from '../contract/queries';
import { addModel } from '../models/add-model';
import { stampOf } from '../models/gguf-file';
import { additionOf } from '../roles/directions';
import { loadRole, roleOrBlank, saveWholeVector, type ModelIdentity } from '../roles/library';
import { mixed, rolesOf, type TakenRole } from '../roles/mixing';
import type { Services } from '../services';
import { typedPath } from '../store/input-files';
import { packFile, PackFolder } from '../store/pack-folder';
import type { WithVectors } from '../store/vector-document';
import { inputsOf, queriesForTuning } from '../tuning/subject';
import { actorsOf, floatsOf, packedRoles, type Actor } from './packed-character';
import { publicCard } from './public-card';

const modelIdOf = ({ model }: Pack): string => modelIdFor(model.hash);
const modelOf = (pack: Pack): ModelIdentity => ({ ...pack.model, id: modelIdOf(pack) });

/** The id of a role with just this vector. One of the same name with another vector is left as it is. */
async function importRole({ workspace }: Services, pack: Pack, { name, steering }: TakenRole): Promise<string> {
  for (let copy = 1; ; copy++) {
    const role = await roleOrBlank(workspace, copy === 1 ? name : `${name.slice(0, 70)} ${copy}`);
    if (!(await workspace.roles.read(role.id))) await saveWholeVector(workspace, role, modelOf(pack), steering);
    const built = await loadRole(workspace, role, modelOf(pack)).catch(() => undefined);
    if (built && isDeepStrictEqual(additionOf(built.directions, built.record.pick), steering)) return role.id;
  }
}

/** Whether this character of the workspace would play just as the packed one does. */
async function playsAs(
  { workspace }: Services,
  id: string,
  pack: Pack,
  { packed, tuning: { roles } }: Actor,
): Promise<boolean> {
  const card = await workspace.readCard(id);
  if (!card) return false;
  const tuning = await workspace.tunings(id, modelIdOf(pack)).find(packed.tuning.gate.method);
  const pins = await workspace.queries(id).readPins();
  const essence = (own: PackedCharacter['tuning'] | null, pinned: PackedCharacter['pins']): unknown => [
    [own?.id, own?.threshold, own?.strength, own?.openings, own?.recipe],
    pinned.map((pin) => [pin.id, pin.kind]),
  ];
  const ownRoles = await rolesOf(workspace, id, modelOf(pack)).then(mixed, () => null);
  return isDeepStrictEqual(
    [publicCard(card), essence(tuning, pins), ownRoles],
    [packed.card, essence(packed.tuning, packed.pins), roles],
  );
}

/** A character that differs from the packed one is the author's work, so the packed one comes in beside it. */
async function importCharacter(services: Services, pack: WithVectors<Pack>, actor: Actor): Promise<string> {
  const { workspace } = services;
  const { packed } = actor;
  for (const { id, name } of await workspace.listCharacters()) {
    if (name === packed.name && (await playsAs(services, id, pack.record, actor))) return id;
  }
  const id = await workspace.createCharacter(packed.card);
  const pins = packed.pins.map((pin): Query => ({
    ...pin,
    question: '',
    response: '',
    evidence: '',
    topic: '',
    split: 'train',
  }));
  if (pins.length > 0) await workspace.queries(id).updatePins(() => pins);
  for (const taken of packedRoles(pack, packed)) {
    const role = await importRole(services, pack.record, taken);
    await workspace.changeMix(id, (mix) => [...mix, { role, strength: taken.strength }]);
  }
  const character = await openCharacter(workspace, id);
  const inputs = inputsOf(character, await queriesForTuning(services, character));
  await workspace.tunings(id, modelIdOf(pack.record)).save(packed.tuning.gate.method, floatsOf(pack, packed), () => ({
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
  for (const actor of actors) characters.push({ id: await importCharacter(services, pack, actor), name: actor.name });
  return { characters, model: { id: model?.hash === hash ? model.id : null, name } };
}
