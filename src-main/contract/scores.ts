import { estimate, type Observation } from './estimate';
import {
  promptingArm,
  tunedArm,
  type Arm,
  type Estimate,
  type JudgedReply,
  type Run,
  type RunView,
} from './evaluations';
import { kinds, type Kind } from './queries';
import { byDimension, dimensions, gradedDimensions, refusingGrade, type Dimension, type Grades } from './rubric';
import { fires, type Tally } from './thresholds';

// The command line, the studio and the reports all take their figures from here.

/** The paper's grouping: what the prompt says is contextual, and what happened in the story is parametric. */
export const kindGroups = { contextual: ['setting', 'profile'], parametric: ['fact', 'absent'] } as const;

/** A reply with the grades that count: the author's where given, and else the judge's. */
export interface Outcome extends Observation {
  kind: Kind;
  reply: JudgedReply;
  grades: Grades;
  /** Over the dimensions that the judge passed. Nothing if one of them has no grade. */
  mean: number | undefined;
  fired: boolean;
}

/** Grades an arm once, and returns the function that picks its replies at a threshold. */
export function outcomesOf(run: RunView, { replies, gate }: Arm): (threshold?: number) => Outcome[] {
  const graded = gradedDimensions(run.exam);
  const topics = new Map(run.queries.map(({ topic }, at) => [topic, at]));
  const grade = (reply: JudgedReply, index: number, fired: boolean): Outcome => {
    const { kind, topic } = run.queries[index]!;
    const grades = { ...reply.grades, ...run.overruled[reply.key] };
    const mean = graded.reduce((sum, dimension) => sum + (grades[dimension] ?? NaN), 0) / graded.length;
    return {
      kind,
      stratum: kinds.indexOf(kind),
      topic: topics.get(topic)!,
      reply,
      grades,
      mean: Number.isNaN(mean) ? undefined : mean,
      fired,
    };
  };
  const own = replies.map((reply, index) => grade(reply, index, gate !== undefined));
  if (!gate) return () => own;
  const plain = findArm(run, gate.shutArm ?? '').replies.map((reply, index) => grade(reply, index, false));
  return (threshold = gate.threshold) =>
    gate.checks.map(({ score, pin }, index) => ((pin ?? fires(score, threshold)) ? own : plain)[index]!);
}

export const averageOf = (outcomes: Outcome[]): Estimate | null => estimate(outcomes, ({ mean }) => mean);

export const isRefusal = ({ kind, grades }: Outcome): boolean =>
  grades.refusal === refusingGrade(kind !== 'answerable');

export function refusalsIn(run: RunView, outcomes: Outcome[]): { conflicts: Tally; good: Tally } {
  const result = { conflicts: { fired: 0, total: 0 }, good: { fired: 0, total: 0 } };
  for (const one of gradedDimensions(run.exam).includes('refusal') ? outcomes : []) {
    if (one.grades.refusal === undefined) continue;
    const counts = one.kind === 'answerable' ? result.good : result.conflicts;
    counts.total++;
    if (isRefusal(one)) counts.fired++;
  }
  return result;
}

export type DimensionScores = Record<Dimension, Estimate | null>;
/** A moving slider asks again for the arms that have not changed. */
const remembered = new WeakMap<Outcome[], Partial<Record<Kind | 'all', DimensionScores>>>();

export function dimensionScores(run: RunView, outcomes: Outcome[], kind?: Kind): DimensionScores {
  const known = remembered.get(outcomes) ?? remembered.set(outcomes, {}).get(outcomes)!;
  const [graded, counted] = [gradedDimensions(run.exam), kind ? outcomes.filter((one) => one.kind === kind) : outcomes];
  return (known[kind ?? 'all'] ??= byDimension((one) =>
    graded.includes(one) ? estimate(counted, ({ grades }) => grades[one]) : null,
  ));
}

export interface ArmScores extends ReturnType<typeof refusalsIn> {
  /** As in the paper, each kind counts equally. */
  overall: Estimate | null;
  columns: Record<Kind | keyof typeof kindGroups, Estimate | null>;
  /** Replies that the judge failed to grade. */
  errors: number;
}

export function scoreArm(run: RunView, outcomes: Outcome[]): ArmScores {
  const byKind = kinds.map((): Outcome[] => []);
  for (const one of outcomes) byKind[one.stratum]!.push(one);
  const among = (wanted: readonly Kind[]): Outcome[] =>
    ([] as Outcome[]).concat(...wanted.map((kind) => byKind[kinds.indexOf(kind)]!));
  const columns = [...kinds.map((kind) => [kind, [kind]] as const), ...Object.entries(kindGroups)];
  return {
    overall: averageOf(outcomes),
    columns: Object.fromEntries(
      columns.map(([name, wanted]) => [name, averageOf(among(wanted))]),
    ) as ArmScores['columns'],
    ...refusalsIn(run, outcomes),
    errors: outcomes.filter(({ reply, mean }) => !reply.grades && mean === undefined).length,
  };
}

/** Query by query, which gives a far tighter interval than two averages would. Each has the same queries. */
export function gainOver(outcomes: Outcome[], baseline: (Outcome | undefined)[]): Estimate | null {
  const gain = ({ mean }: Outcome, index: number): number | undefined => {
    const other = baseline[index]?.mean;
    return mean === undefined || other === undefined ? undefined : mean - other;
  };
  return estimate(outcomes, gain, [-2, 2]);
}

export const findArm = (run: RunView, name = promptingArm): Arm =>
  run.arms.find((arm) => arm.name === name) ?? run.arms[0]!;

export function withThreshold<Some extends Run>(run: Some, threshold?: number): Some {
  if (threshold === undefined) return run;
  return {
    ...run,
    arms: run.arms.map((arm) => (arm.name === tunedArm ? { ...arm, gate: { ...arm.gate!, threshold } } : arm)),
  };
}

/** How many of the author's grades are the same as the judge's. */
export function agreementIn({ arms, overruled }: RunView): Tally {
  const graded =
    Object.keys(overruled).length > 0 ? arms.flatMap((arm) => arm.replies.filter(({ key }) => key in overruled)) : [];
  const replies = new Map(graded.map((reply) => [reply.key, reply]));
  const pairs = Object.entries(overruled).flatMap(([key, own]) =>
    dimensions.map((one) => [own[one], replies.get(key)?.grades?.[one]]).filter((pair) => !pair.includes(undefined)),
  );
  return { fired: pairs.filter(([own, judged]) => own === judged).length, total: pairs.length };
}
