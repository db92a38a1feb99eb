import { OffbookError } from '../contract/errors';
import { findByIdOrName, fold } from '../contract/lookup';
import type { ModelRecord } from '../contract/models';
import type { Role, RoleVectorRecord, RoleView } from '../contract/roles';
import type { Steering } from '../engine/protocol';
import { digest } from '../store/digest';
import { floatBytes } from '../store/files';
import { idFor, type Workspace } from '../store/workspace';
import type { Directions } from './directions';

export type ModelIdentity = RoleVectorRecord['model'] & Pick<ModelRecord, 'id'>;

export interface BuiltRole {
  role: Role;
  record: RoleVectorRecord;
  directions: Directions;
}

export async function findRole(workspace: Workspace, reference: string): Promise<Role> {
  return findByIdOrName(await workspace.roles.all(), reference, 'role');
}

/** The role of this name or id, or a blank one. Its id comes from its name, so two branches make the same. */
export async function roleOrBlank(workspace: Workspace, name: string): Promise<Role> {
  const known = (await workspace.roles.all()).find((role) => role.id === name || fold(role.name) === fold(name));
  return known ?? { id: idFor(name, digest(fold(name), 4)), name, description: '', prompts: [] };
}

export const inputsOfRole = ({ prompts }: Role): string => digest(prompts);
export const isStale = ({ inputs }: RoleVectorRecord, role: Role): boolean => inputs !== inputsOfRole(role);

export async function viewRole(workspace: Workspace, role: Role, modelId?: string): Promise<RoleView> {
  const record = modelId ? await workspace.roles.findVector(role.id, modelId) : null;
  return { ...role, vector: record && { ...record, stale: isStale(record, role) } };
}

export async function loadRole(workspace: Workspace, role: Role, model: ModelIdentity): Promise<BuiltRole> {
  const stored = await workspace.roles.loadVector(role.id, model.id);
  if (!stored)
    throw new OffbookError(
      'missing',
      `The role ${role.name} is not built for ${model.name}. Run "offbook role build" first.`,
    );
  return { role, record: stored.record, directions: { ...stored.record, floats: stored.floats } };
}

/** For what needs a direction at each layer and position. */
export async function loadMeasuredRole(
  workspace: Workspace,
  reference: string,
  model: ModelIdentity,
): Promise<BuiltRole> {
  const built = await loadRole(workspace, await findRole(workspace, reference), model);
  if (built.record.pick) return built;
  throw new OffbookError(
    'input',
    `${built.role.name} is an imported vector, with no directions to choose from. Build a role from prompts.`,
  );
}

/** Saves a vector that was made elsewhere. */
export async function saveWholeVector(
  workspace: Workspace,
  role: Role,
  model: ModelIdentity,
  { layers, vectors }: Steering,
): Promise<void> {
  await workspace.roles.save(role);
  const id = digest([role.id, layers, digest(floatBytes(vectors))], 12);
  await workspace.roles.saveVector(role.id, model.id, vectors, {
    id,
    model,
    inputs: inputsOfRole(role),
    positions: [-1],
    layers,
    pick: null,
    firstPick: null,
  });
}
