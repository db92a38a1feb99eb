import { join } from 'node:path';
import type { CallInput } from '../../contract/calls';
import { vectorFormats } from '../../contract/pack-calls';
import {
  correlationTable,
  describeCandidate,
  describeChange,
  heatMap,
  interventions,
  layerTable,
  scopeVerdict,
  searchTable,
  searchVerdict,
  type Intervention,
} from '../../contract/role-tables';
import type { RoleView } from '../../contract/roles';
import { listFolder } from '../../store/files';
import { upload } from '../../store/input-files';
import { otherModel } from './inputs';
import { layOut, paragraphs } from './layout';
import { formatOf, saveFile } from './saving';
import type { Session } from './session';

interface OnModel {
  model: string;
  endpoint?: string;
}

function describeRole({ id, name, prompts, vector }: RoleView): string {
  const made = prompts.length > 0 ? `${prompts.length} prompts` : 'an imported vector';
  const pick = vector?.pick ? ` Characters get ${describeCandidate(vector.pick)}.` : '';
  return `${name} (${id}): ${made}.${pick}${vector?.stale ? ' Its prompts have changed: build it again.' : ''}`;
}

function printRole({ print }: Session, role: RoleView, ...more: (string | undefined)[]): void {
  const { id, name, prompts, vector } = role;
  const { pick, search, scope } = vector!;
  print({ id, name, prompts, pick, search, scope }, paragraphs(describeRole(role), ...more));
}

export async function buildRole(
  session: Session,
  [role]: [string],
  options: OnModel & { prompts?: string; description?: string; writer?: string },
): Promise<void> {
  const prompts = options.prompts === undefined ? undefined : await upload(options.prompts);
  const writer = otherModel('--writer', options.writer, options.endpoint);
  printRole(session, await session.call('roles.build', { ...options, role, prompts, writer }));
}

export async function searchRole(
  session: Session,
  [role]: [string],
  options: Omit<CallInput<'roles.search'>, 'role' | 'quiz'> & { quiz?: string[] },
): Promise<void> {
  const quiz = [];
  for (const path of options.quiz ?? []) {
    const inside = (await listFolder(path))
      .filter((name) => /\.(jsonl?|[ct]sv)$/i.test(name))
      .map((name) => join(path, name));
    for (const file of inside.length > 0 ? inside : [path]) quiz.push(await upload(file));
  }
  const view = await session.call('roles.search', { ...options, role, quiz });
  const { search } = view.vector!;
  if (!search) return printRole(session, view, 'To measure it on a quiz, add --quiz or --mmlu.');
  printRole(
    session,
    view,
    `Of ${search.tried.length} candidates, ${search.questions} validation questions chose ${describeCandidate(search.pick)}. The full grid takes ${(search.tokens.grid / search.tokens.used).toFixed(0)} times the tokens.`,
    layOut(layerTable(search)),
    `Changes in points on the test questions, with 95% intervals:\n${layOut(searchTable(search))}`,
    searchVerdict(search),
  );
}

export async function scopeRole(
  session: Session,
  [role]: [string],
  options: OnModel & { judge?: string; limit?: number },
): Promise<void> {
  const view = await session.call('roles.scope', {
    ...options,
    role,
    judge: otherModel('--judge', options.judge, options.endpoint),
  });
  const scope = view.vector!.scope!;
  const steered = scope.explanations.map(
    (one) => `${describeCandidate(one)}${one.shows ? '; the role shows' : ''}:\n${one.text}`,
  );
  printRole(session, view, `Plain:\n${scope.plain}`, ...steered, scopeVerdict(scope));
}

export async function pickDirection(session: Session, [role]: [string], options: OnModel): Promise<void> {
  printRole(session, await session.call('roles.pick', { ...options, role }));
}

export async function exportRole(session: Session, [role]: [string], options: OnModel & { to: string }): Promise<void> {
  await saveFile(
    session,
    options.to,
    await session.call('roles.export', { ...options, role, format: formatOf(options.to, vectorFormats) }),
  );
}

export async function importRole(session: Session, [role, path]: [string, string], options: OnModel): Promise<void> {
  printRole(session, await session.call('roles.import', { ...options, role, file: await upload(path) }));
}

export async function giveRole(
  { call, print }: Session,
  [character, role]: [string, string],
  { strength }: { strength?: number },
): Promise<void> {
  const mix = await call('roles.give', { character, role, strength: strength ?? null });
  print(
    mix,
    mix.map((taken) => `${taken.role} at strength ${taken.strength}`).join('\n') || 'The character has no role.',
  );
}

export async function listRoles({ call, print }: Session, _none: [], options: Partial<OnModel>): Promise<void> {
  const { roles } = await call('roles.list', options);
  print(roles, roles.map(describeRole).join('\n') || 'No roles yet. Make one with "offbook role build".');
}

export async function analyseRoles({ call, print }: Session, _none: [], options: OnModel): Promise<void> {
  const [{ roles }, analysis] = [await call('roles.list', options), await call('roles.analyse', options)];
  const maps = Object.entries(interventions).map(([key, title]) => ({
    key,
    title,
    ...heatMap(roles, key as Intervention),
  }));
  const { layer, roles: names, cosines } = analysis.similarity;
  print(
    { ...analysis, ...Object.fromEntries(maps.map(({ key, categories, rows }) => [key, { categories, rows }])) },
    paragraphs(
      ...maps.map(
        ({ title, categories, rows }) =>
          rows.length > 0 &&
          layOut({
            head: [title, ...categories],
            rows: rows.map(({ name, cells }) => [name, ...cells.map((cell) => (cell ? describeChange(cell) : ''))]),
          }),
      ),
      names.length > 0 &&
        layOut({
          head: [`Cosine at layer ${layer}`, ...names],
          rows: cosines.map((row, at) => [names[at]!, ...row.map((value) => value.toFixed(2))]),
        }),
      analysis.correlations.length > 0
        ? layOut(correlationTable(analysis))
        : 'To compare models, search the same roles on two of them.',
    ),
  );
}

export async function deleteRole({ call, print }: Session, [role]: [string]): Promise<void> {
  const deleted = await call('roles.delete', { role });
  print(deleted, `Moved ${deleted.name} to .deleted/.roles in the workspace.`);
}
