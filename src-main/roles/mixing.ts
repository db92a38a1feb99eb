import { OffbookError } from '../contract/errors';
import type { Method } from '../contract/tunings';
import type { Steering } from '../engine/protocol';
import { scaled, sumOf } from '../engine/steering';
import type { Workspace } from '../store/workspace';
import { loadTuning, type Subject } from '../tuning/subject';
import type { Tuning } from '../tuning/tuning';
import { additionOf } from './directions';
import { isStale, loadRole, type ModelIdentity } from './library';

export interface TakenRole {
  name: string;
  strength: number;
  /** At strength 1. */
  steering: Steering;
}

/** The roles that a character has at some strength. */
export async function rolesOf(
  workspace: Workspace,
  character: string,
  model: ModelIdentity,
): Promise<(TakenRole & { stale: boolean })[]> {
  const mix = (await workspace.readMix(character)).filter(({ strength }) => strength > 0);
  return Promise.all(
    mix.map(async ({ role: id, strength }) => {
      const role = await workspace.roles.read(id);
      if (!role)
        throw new OffbookError(
          'missing',
          `The character's role ${id} is not in the workspace. Bring it back, or run "offbook role take".`,
        );
      const { record, directions } = await loadRole(workspace, role, model);
      return {
        name: role.name,
        strength,
        steering: additionOf(directions, record.pick),
        stale: isStale(record, role),
      };
    }),
  );
}

export function mixed(roles: TakenRole[]): Steering | undefined {
  return sumOf(roles.map(({ steering, strength }) => scaled(steering, strength)));
}

export async function loadTuningWithRoles(workspace: Workspace, subject: Subject, method?: Method): Promise<Tuning> {
  const tuning = await loadTuning(subject, method);
  return { ...tuning, roles: mixed(await rolesOf(workspace, subject.character.id, subject.model)) };
}
