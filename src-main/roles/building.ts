import type { ParsedInput } from '../contract/calls';
import { OffbookError } from '../contract/errors';
import type { ModelRecord } from '../contract/models';
import type { Job } from '../contract/progress';
import type { Role, RoleView } from '../contract/roles';
import type { Services } from '../services';
import { digest } from '../store/digest';
import { openReader } from '../tuning/subject';
import { openWriter } from '../writing/open-writer';
import { genericPrompts } from './catalogue';
import { measureDirections } from './directions';
import { inputsOfRole, roleOrBlank, viewRole } from './library';
import { readPromptFile } from './prompt-file';
import { pickByWording } from './wording';
import { writePrompts } from './writing-prompts';

type Input = ParsedInput<'roles.build'>;

async function withPrompts(
  services: Services,
  old: Role,
  { prompts, description = old.description, writer, model }: Input,
  job: Job,
): Promise<Role> {
  const role = { ...old, description };
  if (prompts) return { ...role, prompts: readPromptFile(prompts) };
  if (old.prompts.length > 0 && description === old.description && !writer) return role;
  return {
    ...role,
    prompts: await writePrompts(await openWriter(services, writer ?? { model }, job.signal), role, job),
  };
}

/** Prompts, directions and a pick for chat. With the same prompts it changes nothing, so a search is kept. With others, the old role is copied to the bin. */
export async function buildRole(services: Services, model: ModelRecord, input: Input, job: Job): Promise<RoleView> {
  const { workspace } = services;
  const old = await roleOrBlank(workspace, input.role);
  if (old.prompts.length === 0 && (await workspace.roles.read(old.id))) {
    throw new OffbookError(
      'input',
      `${old.name} is an imported vector. Import one for this model, or give the new role another name.`,
    );
  }
  const role = await withPrompts(services, old, input, job);
  if (old.prompts.length > 0 && inputsOfRole(role) !== inputsOfRole(old)) await workspace.keepCopyOfRole(old.id);
  await workspace.roles.save(role);
  const inputs = inputsOfRole(role);
  if ((await workspace.roles.findVector(role.id, model.id))?.inputs !== inputs) {
    const reader = await openReader(services, model, job.signal);
    const generic = await genericPrompts();
    const directions = await measureDirections(reader, role.prompts, generic, job);
    const pick = await pickByWording(reader, directions, role.prompts, generic, job);
    const id = digest([role.id, model.hash, inputs], 12);
    await workspace.roles.saveVector(role.id, model.id, directions.floats, {
      ...directions,
      id,
      model,
      inputs,
      pick,
      firstPick: pick,
    });
  }
  return viewRole(workspace, role, model.id);
}
