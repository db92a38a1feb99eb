import { create } from 'zustand';
import type { CallInput, CallOptions } from '../../src-main/contract/calls';
import type { Candidate, Grid, RoleView } from '../../src-main/contract/roles';
import { call } from '../api';
import { download, readFile } from '../files';
import { runJob } from '../jobs/store';
import { chosenServer, rememberServer } from '../models/server';
import { save } from '../saving';
import { select } from '../selection';
import { notify } from '../ui/notices';
import { useRoles } from './store';

export interface OfRole {
  role: string;
  model: string;
}

/** Stand where a model's id otherwise would. */
export const helpers = { own: 'own', server: 'server' };

interface RolePlan {
  writer: string;
  judge: string;
  source: 'own' | 'mmlu';
  quiz: File[];
  grid: Grid;
  category: string;
}

export const useRolePlan = create<RolePlan>(() => ({
  writer: helpers.own,
  judge: helpers.own,
  source: 'own',
  quiz: [],
  grid: 'fast',
  category: '',
}));

function helperFor(choice: string): CallInput<'roles.scope'>['judge'] {
  if (choice === helpers.own) return undefined;
  return choice === helpers.server ? chosenServer() : { model: choice };
}

/** Runs a job that ends in a role, and shows that role. */
function roleJob(work: (options: CallOptions) => Promise<RoleView>, helper = helpers.own): Promise<boolean> {
  return runJob(async (options) => {
    useRoles.setState({ selectedId: (await work(options)).id });
    if (helper === helpers.server) rememberServer();
    return undefined;
  });
}

export function buildRole(input: OfRole & { description?: string }, prompts?: File): Promise<boolean> {
  // Only a new role is given a description, and only a new role needs a writer.
  const writer = input.description === undefined || prompts ? helpers.own : useRolePlan.getState().writer;
  return roleJob(
    async (options) =>
      call(
        'roles.build',
        { ...input, prompts: prompts && (await readFile(prompts)), writer: helperFor(writer) },
        options,
      ),
    writer,
  );
}

export function importRole(input: OfRole, file: File): Promise<boolean> {
  return roleJob(async (options) => call('roles.import', { ...input, file: await readFile(file) }, options));
}

export function searchRole(input: OfRole): Promise<boolean> {
  const { source, quiz, grid, category } = useRolePlan.getState();
  const mmlu = source === 'mmlu';
  return roleJob(async (options) =>
    call(
      'roles.search',
      {
        ...input,
        mmlu,
        grid,
        category: category.trim() || undefined,
        quiz: await Promise.all((mmlu ? [] : quiz).map(readFile)),
      },
      options,
    ),
  );
}

export function scopeRole(input: OfRole): Promise<boolean> {
  const { judge } = useRolePlan.getState();
  return roleJob((options) => call('roles.scope', { ...input, judge: helperFor(judge) }, options), judge);
}

export function pickDirection(input: OfRole, pick: Partial<Candidate> & { reset?: boolean }): void {
  save(async () => void (await call('roles.pick', { ...input, ...pick }), select({})));
}

export function exportRole(input: OfRole): void {
  save(async () => download(await call('roles.export', { ...input, format: 'gguf' })));
}

export function deleteRole(role: string): void {
  save(async () => {
    notify(`Moved ${(await call('roles.delete', { role })).name} to .deleted/.roles in the workspace.`);
    void select({});
  });
}
