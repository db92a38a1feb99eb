import { isDeepStrictEqual } from 'node:util';
import { openCard } from '../characters/library';
import { OffbookError } from '../contract/errors';
import { findByIdOrName } from '../contract/lookup';
import type { ModelRecord } from '../contract/models';
import { scaled } from '../engine/steering';
import { readControlVector, writeControlVector } from '../packs/control-vectors';
import type { Handlers, Services } from '../services';
import { openReader } from '../tuning/subject';
import { openWriter } from '../writing/open-writer';
import { analyseRoles } from './analysis';
import { buildRole } from './building';
import { paperRoles } from './catalogue';
import { additionOf, directionAt } from './directions';
import { findRole, loadMeasuredRole, loadRole, roleOrBlank, saveWholeVector, viewRole } from './library';
import { searchRole } from './quizzing';
import { scopeRole } from './scope';

const findModel = async ({ models }: Services, reference: string): Promise<ModelRecord> =>
  findByIdOrName(await models.all(), reference, 'model');

export const roleHandlers = {
  async 'roles.list'(services, { model }) {
    const { workspace } = services;
    const modelId = model && (await findModel(services, model)).id;
    return {
      roles: await Promise.all((await workspace.roles.all()).map((role) => viewRole(workspace, role, modelId))),
      suggestions: (await paperRoles()).map(({ name }) => name).sort(),
    };
  },

  'roles.build': async (services, input, job) =>
    buildRole(services, await findModel(services, input.model), input, job),
  'roles.search': async (services, input, job) =>
    searchRole(services, await findModel(services, input.model), input, job),
  'roles.analyse': async (services, { model }) => analyseRoles(services, await findModel(services, model)),

  async 'roles.scope'(services, { role, model: reference, judge, limit }, job) {
    const { workspace } = services;
    const model = await findModel(services, reference);
    const built = await loadMeasuredRole(workspace, role, model);
    const asked = judge && {
      name: judge.endpoint ? judge.model : (await findModel(services, judge.model)).name,
      open: () => openWriter(services, judge, job.signal),
    };
    const scope = await scopeRole(await openReader(services, model, job.signal), built, { limit, asked }, job);
    await workspace.roles.changeVector(built.role.id, model.id, built.record, (record) =>
      isDeepStrictEqual(record.pick, built.record.pick) ? { ...record, scope } : record,
    );
    return viewRole(workspace, built.role, model.id);
  },

  async 'roles.pick'(services, { role: reference, model: modelReference, layer, position, coefficient, reset }) {
    const { workspace } = services;
    const model = await findModel(services, modelReference);
    const { role, record, directions } = await loadMeasuredRole(workspace, reference, model);
    const old = (reset ? record.firstPick : record.pick)!;
    const pick = {
      layer: layer ?? old.layer,
      position: position ?? old.position,
      coefficient: coefficient ?? old.coefficient,
    };
    directionAt(directions, pick);
    await workspace.roles.changeVector(role.id, model.id, record, (current) => ({
      ...current,
      pick,

      scope: undefined,
    }));
    return viewRole(workspace, role, model.id);
  },

  async 'roles.export'(services, { role: reference, model: modelReference, format, strength }) {
    const model = await findModel(services, modelReference);
    const { role, record, directions } = await loadRole(
      services.workspace,
      await findRole(services.workspace, reference),
      model,
    );
    return writeControlVector(scaled(additionOf(directions, record.pick), strength), model, {
      title: role.name,
      format,
    });
  },

  async 'roles.import'(services, { role: name, model: modelReference, file }) {
    const { workspace } = services;
    const model = await findModel(services, modelReference);
    const role = await roleOrBlank(workspace, name);
    if (role.prompts.length > 0)
      throw new OffbookError('input', `The role ${role.name} is made from prompts. Give the vector another name.`);
    await saveWholeVector(workspace, role, model, await readControlVector(file, model));
    return viewRole(workspace, role, model.id);
  },

  async 'roles.delete'({ workspace }, { role }) {
    const { id, name } = await findRole(workspace, role);
    for (const character of await workspace.listCharacters()) {
      if (!(await workspace.readMix(character.id)).some((taken) => taken.role === id)) continue;
      throw new OffbookError('input', `${character.name} has the role ${name}. Take it away there first.`);
    }
    await workspace.deleteRole(id);
    return { id, name };
  },

  'roles.mix': async ({ workspace }, { character }) => workspace.readMix((await openCard(workspace, character)).id),

  async 'roles.give'({ workspace }, { character: reference, role: named, strength }) {
    const { id } = await openCard(workspace, reference);
    // A role that has left the workspace can still be taken away by its id.
    const isTaken = (await workspace.readMix(id)).some(({ role }) => role === named);
    const role = isTaken ? named : (await findRole(workspace, named)).id;
    return workspace.changeMix(id, (mix) => [
      ...mix.filter((other) => other.role !== role),
      ...(strength === null ? [] : [{ role, strength }]),
    ]);
  },
} satisfies Partial<Handlers>;
