import type { CallInput } from '../../contract/calls';
import { compareRuns } from '../../contract/comparison';
import { OffbookError } from '../../contract/errors';
import type { JudgeChoice } from '../../contract/evaluation-calls';
import { reportFormats, tunedArm, type RunView } from '../../contract/evaluations';
import { describeUngraded, dimensions } from '../../contract/rubric';
import {
  abilityCaveat,
  abilityTable,
  caveatsOf,
  dimensionTable,
  examMeaning,
  examTable,
  headlineTable,
  kindTable,
  probeTable,
  resultsOf,
  shareOf,
  tunedIn,
  type ArmResult,
} from '../../contract/score-tables';
import { findArm } from '../../contract/scores';
import { summarise } from '../../evaluation/reports';
import { writeDurably } from '../../store/files';
import { bytesOf, upload } from '../../store/input-files';
import { otherModel, warnIfStale } from './inputs';
import { layOut, paragraphs } from './layout';
import { formatOf } from './saving';
import type { Session } from './session';

interface JudgeOptions {
  judge?: string;
  endpoint?: string;
}

interface Bounds {
  minScore?: number;
  minRejected?: number;
  maxRefused?: number;
}

type Options<Name extends 'evaluation.run' | 'evaluation.ability'> = Omit<CallInput<Name>, 'judge' | 'file'> &
  JudgeOptions;

const judgeFrom = ({ judge, endpoint }: JudgeOptions): JudgeChoice | undefined =>
  otherModel('--judge', judge, endpoint);

function describeRun(run: RunView, results: ArmResult[]): string {
  return paragraphs(
    `Run ${run.id}: ${run.queries.length} test queries on ${run.model.name}, at threshold ${findArm(run, tunedArm).gate!.threshold.toFixed(2)}. Scores run from 0 to 2; brackets hold 95% intervals.`,
    ...[headlineTable(results), kindTable(results), dimensionTable(run, results)].map(layOut),
    ...caveatsOf(run, results),
    run.stale && 'The character, its queries or its tuning have changed since. Run "offbook evaluate" to catch up.',
  );
}

async function writeReports({ call }: Session, character: string, run: string, paths: string[] = []): Promise<void> {
  for (const path of paths) {
    await writeDurably(
      path,
      bytesOf(await call('evaluation.export', { character, run, format: formatOf(path, reportFormats) })),
    );
  }
}

const finely = (share: number): string => `${(share * 100).toFixed(1)}%`;

/** A bound that cannot be checked is missed, and an average without refusal is no check. */
function shortfall(
  { overall, conflicts, good, errors }: ArmResult,
  { minScore, minRejected, maxRefused }: Bounds,
): string | undefined {
  const checks = [
    {
      what: 'tuned average',
      value: conflicts.total + good.total > 0 ? (overall?.value ?? null) : null,
      bound: minScore,
      sign: 1,
      show: (value: number) => value.toFixed(3),
    },
    { what: 'share of conflicts rejected', value: shareOf(conflicts), bound: minRejected, sign: 1, show: finely },
    { what: 'share of good questions refused', value: shareOf(good), bound: maxRefused, sign: -1, show: finely },
  ];
  for (const { what, value, bound, sign, show } of checks) {
    if (bound === undefined) continue;
    if (errors > 0) return `The judge failed on ${errors} tuned replies, so the ${what} is not known. Run it again.`;
    if (value === null) return `There is no ${what} to check. Add queries, or name a stronger judge with --judge.`;
    if (value * sign < bound * sign)
      return `The ${what} is ${show(value)}, ${sign > 0 ? 'below' : 'above'} ${show(bound)}. Read the failures with --to report.html.`;
  }
  return undefined;
}

export async function evaluate(
  session: Session,
  [character]: [string],
  options: Options<'evaluation.run'> & Bounds & { to?: string[] },
): Promise<void> {
  for (const path of options.to ?? []) formatOf(path, reportFormats);
  await warnIfStale(session, { ...options, character });
  const run = await session.call('evaluation.run', { ...options, character, judge: judgeFrom(options) });
  await writeReports(session, character, run.id, options.to);
  const results = resultsOf(run);
  const error = shortfall(tunedIn(results), options);
  session.print({ ...summarise(run, results), error }, describeRun(run, results));
  if (!error) return;
  console.error(error);
  process.exitCode = 1;
}

async function runOrLatest({ call }: Session, character: string, run?: string): Promise<RunView> {
  const id = run ?? (await call('evaluation.list', { character }))[0]?.id;
  if (id === undefined)
    throw new OffbookError('missing', `${character} has not been scored. Run "offbook evaluate" first.`);
  return call('evaluation.read', { character, run: id });
}

export async function listRuns({ call, print }: Session, [character]: [string]): Promise<void> {
  const runs = await call('evaluation.list', { character });
  const lines = runs.map(
    ({ id, madeAt, model, queries, arms }) =>
      `${id}  ${madeAt.slice(0, 16)}Z  ${model.name}  ${queries} queries, ${arms} arms`,
  );
  print(runs, lines.join('\n') || 'No runs yet. Make one with "offbook evaluate".');
}

export async function showRun(
  session: Session,
  [character]: [string],
  options: { run?: string; against?: string; to?: string[] },
): Promise<void> {
  const run = await runOrLatest(session, character, options.run);
  const results = resultsOf(run);
  const against =
    options.against === undefined
      ? undefined
      : compareRuns(run, await runOrLatest(session, character, options.against))(tunedIn(results));
  await writeReports(session, character, run.id, options.to);
  session.print(
    { ...summarise(run, results), against: against && { gains: against.gains, note: against.note } },
    paragraphs(describeRun(run, results), against && layOut(against.table), against?.note),
  );
}

export async function gradeReply(
  session: Session,
  [character, reply, pairs]: [string, string, string[]],
  options: { run?: string },
): Promise<void> {
  const run = await runOrLatest(session, character, options.run);
  const given = pairs.map((pair) => {
    const [, name, grade] = /^\s*(\w+)\s*=\s*([012])\s*$/.exec(pair.toLowerCase()) ?? [];
    if (dimensions.some((one) => one === name)) return [name!, Number(grade)] as const;
    throw new OffbookError(
      'input',
      `"${pair}" is no grade. Write one of ${dimensions.join(', ')}, then "=" and 0, 1 or 2.`,
    );
  });
  const grades = given.length > 0 ? { ...run.overruled[reply], ...Object.fromEntries(given) } : {};
  await session.call('evaluation.overrule', { character, run: run.id, reply, grades });
  session.print(
    { key: reply, grades },
    given.length > 0 ? 'Your grades now count for this reply.' : 'The judge’s grades count again.',
  );
}

export async function deleteRun({ call, print }: Session, [character, run]: [string, string]): Promise<void> {
  await call('evaluation.delete', { character, run });
  print({ deleted: run }, `Deleted run ${run}.`);
}

export async function examineJudge({ call, print }: Session, [model]: [string], options: JudgeOptions): Promise<void> {
  const exam = await call('judge.exam', { model, judge: judgeFrom(options) });
  print(exam, paragraphs(examMeaning(exam), layOut(examTable(exam)), describeUngraded(exam)));
}

export async function measureAbility(
  session: Session,
  [character]: [string],
  options: Options<'evaluation.ability'> & { file: string },
): Promise<void> {
  const file = await upload(options.file);
  await warnIfStale(session, { ...options, character });
  const ability = await session.call('evaluation.ability', { ...options, character, file, judge: judgeFrom(options) });
  session.print(ability, paragraphs(layOut(abilityTable(ability)), abilityCaveat, describeUngraded(ability.exam)));
}

export async function analyse(
  { call, print }: Session,
  [character]: [string],
  options: CallInput<'evaluation.analyse'>,
): Promise<void> {
  const analysis = await call('evaluation.analyse', { ...options, character });

  print(
    analysis,
    paragraphs(
      `Probe accuracy, the mean of ${analysis.seeds} seeds. Chance is 50%. The map is in the studio, and in --json.`,
      layOut(probeTable(analysis)),
    ),
  );
}
