import { join } from 'node:path';
import type { ParsedInput } from '../contract/calls';
import type { ModelRecord } from '../contract/models';
import type { Job } from '../contract/progress';
import type { RoleView } from '../contract/roles';
import type { Services } from '../services';
import { openReader } from '../tuning/subject';
import { obtainMmlu, paperRoleNamed } from './catalogue';
import { ExamRoom } from './exam-room';
import { loadMeasuredRole, viewRole } from './library';
import { readQuiz } from './quiz-file';
import { splitQuiz } from './quiz-splits';
import { reportOnTest } from './report';
import { searchGrid } from './search';

/** Chooses on validation and reports on test. */
export async function searchRole(
  services: Services,
  model: ModelRecord,
  input: ParsedInput<'roles.search'>,
  job: Job,
): Promise<RoleView> {
  const { workspace, cache } = services;
  const { role, record, directions } = await loadMeasuredRole(workspace, input.role, model);
  const files = [...input.quiz, ...(input.mmlu ? await obtainMmlu(join(cache.folder, 'mmlu'), job) : [])];
  if (files.length === 0) return viewRole(workspace, role, model.id);

  const usual = (await paperRoleNamed(role.name))?.category;
  const { category, validation, tests } = splitQuiz(readQuiz(files), { asked: input.category, usual }, input);
  const room = new ExamRoom(await openReader(services, model, job.signal), job.signal);
  const found = await searchGrid(room, directions, await room.print(validation), input.grid, job);
  const search = {
    ...found,
    category,
    inChat: record.pick!,
    results: await reportOnTest(room, role.name, directions, { pick: found.pick, inChat: record.pick! }, tests, job),
  };
  // Characters keep their pick: what wins a quiz seldom suits a reply.
  await workspace.roles.changeVector(role.id, model.id, record, (current) => ({
    ...current,
    search,
    scope: undefined,
  }));
  return viewRole(workspace, role, model.id);
}
