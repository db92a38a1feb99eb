import { describeEstimate } from './estimate';
import type { Ability, Analysis } from './evaluation-calls';
import { promptingArm, tunedArm, type Estimate, type RunView } from './evaluations';
import { kinds } from './queries';
import {
  describeSitting,
  describeUngraded,
  dimensions,
  graderOf,
  leastAccuracy,
  passMark,
  rubric,
  type Exam,
} from './rubric';
import {
  agreementIn,
  dimensionScores,
  findArm,
  gainOver,
  isRefusal,
  outcomesOf,
  scoreArm,
  type ArmScores,
  type Outcome,
} from './scores';
import { percent, shareInterval, type Tally } from './thresholds';
import type { Ranking } from './tunings';

/** Text for the command line, the studio and the report to lay out alike. A cell is a figure, then its interval in brackets. */
export interface Table {
  head: string[];
  rows: string[][];
}

export interface ArmResult extends ArmScores {
  name: string;
  title: string;
  outcomes: Outcome[];
  /** Over prompting. */
  gain: Estimate | null;
}

export function resultOf(run: RunView, name: string, outcomes: Outcome[], baseline: Outcome[]): ArmResult {
  const gain = name === promptingArm ? null : gainOver(outcomes, baseline);
  return { name, title: findArm(run, name).title, outcomes, gain, ...scoreArm(run, outcomes) };
}

export function resultsOf(run: RunView): ArmResult[] {
  const baseline = outcomesOf(run, findArm(run))();
  return run.arms.map((arm) => resultOf(run, arm.name, outcomesOf(run, arm)(), baseline));
}

export const tunedIn = (results: ArmResult[]): ArmResult => results.find(({ name }) => name === tunedArm)!;

export const shareOf = ({ fired, total }: Tally): number | null => (total > 0 ? fired / total : null);

export function describeTally(counts: Tally): string {
  const share = shareOf(counts);
  return share === null ? '–' : `${percent(share)} (${shareInterval(counts).map(percent).join('–')})`;
}

export const capitalised = (name: string): string => name[0]!.toUpperCase() + name.slice(1);
const signed = (value: number): string => `${value < 0 ? '−' : '+'}${Math.abs(value).toFixed(2)}`;
export const describeGain = (gain: Estimate | null): string =>
  gain ? `${signed(gain.value)} (${gain.interval.map(signed).join(' to ')})` : '–';
export const describeRanking = ({ auroc, interval }: Ranking): string => describeEstimate({ value: auroc, interval });

export function headlineTable(results: ArmResult[]): Table {
  return {
    head: ['Played with', 'Conflicts rejected', 'Good questions refused', 'Average', 'Gain over prompting'],
    rows: results.map(({ title, conflicts, good, overall, gain }) => [
      title,
      describeTally(conflicts),
      describeTally(good),
      describeEstimate(overall),
      describeGain(gain),
    ]),
  };
}

/** Tables 3 and 4 of the paper. Each group's mean follows its two kinds. */
export function kindTable(results: ArmResult[]): Table {
  const names = ['answerable', 'setting', 'profile', 'contextual', 'fact', 'absent', 'parametric'] as const;
  return {
    head: ['Played with', ...names.map((name) => capitalised(name))],
    rows: results.map(({ title, columns }) => [title, ...names.map((name) => describeEstimate(columns[name]))]),
  };
}

export function dimensionTable(run: RunView, results: ArmResult[], kind?: (typeof kinds)[number]): Table {
  const scores = results.map(({ outcomes }) => dimensionScores(run, outcomes, kind));
  return {
    head: ['Dimension', ...results.map(({ title }) => title)],
    rows: dimensions.map((one) => [rubric[one].name, ...scores.map((arm) => describeEstimate(arm[one]))]),
  };
}

export const examMeaning = ({ replies }: Exam): string =>
  `How often the judge puts the better of two replies first, on ${replies} model-labelled replies of other characters. A coin gets 0.50. To grade a dimension it needs ${passMark}, and must beat counting words such as “not”. For refusal it must also tell ${percent(leastAccuracy)} of them rightly. Tuning never consults the judge.`;

export function examTable(exam: Exam): Table {
  const marks = [...exam.sittings.map((sitting) => sitting.marks), exam.negations];
  return {
    head: ['Dimension', 'Graded by', ...exam.sittings.map(describeSitting), 'Counting negations'],
    rows: dimensions
      .map((one) => {
        const grader = graderOf(exam, one);
        return [
          rubric[one].name,
          grader ? { asked: 'The chosen model', readout: 'Built in' }[grader.measure] : 'Not graded',
          ...marks.map((all) => describeRanking(all[one])),
        ];
      })
      .concat([['Refusals told rightly', '', ...marks.map(({ refusal }) => percent(refusal.accuracy ?? 0))]]),
  };
}

export function abilityTable({ rows }: Ability): Table {
  return {
    head: ['Questions', 'Turns', 'Gate fired', 'Consistency, 0–2', 'Quality, 0–2', 'Mark, 1–10'],
    rows: rows.map(({ subset, arm, turns, fired, consistency, quality, mark, errors }) => [
      `${subset === 'all' ? 'All' : 'Role-play'}, ${arm}`,
      errors > 0 ? `${turns} (${errors} not judged)` : String(turns),
      arm === 'tuned' ? describeTally({ fired, total: turns }) : '–',
      ...[consistency, quality, mark].map(describeEstimate),
    ]),
  };
}

export function probeTable({ layers, edited }: Analysis): Table {
  return {
    head: ['Layer', ...kinds.map(capitalised)],
    rows: [...layers, edited].map((accuracies, layer) => [
      layer < layers.length ? String(layer) : 'Last, steered',
      ...kinds.map((kind) => (accuracies[kind] ? percent(accuracies[kind].value) : '–')),
    ]),
  };
}

export const armsMeaning =
  'Each is answered from the profile alone, with an instruction to refuse (prompting), and tuned.';

export const abilityCaveat =
  'These questions are put to the character, so the gate is right to fire on those from outside its world. The judge was examined on short replies in character, not on essays or code. A mark from 1 to 10 needs a judge that is asked, and passes on quality.';

/** What a reader must know to read the figures rightly. */
export function caveatsOf(run: RunView, results: ArmResult[]): string[] {
  const errors = results.reduce((sum, result) => sum + result.errors, 0);
  const pinned = findArm(run, tunedArm).gate!.checks.filter(({ pin }) => pin !== null).length;
  const missing = kinds.filter((kind) => !run.queries.some((query) => query.kind === kind));
  const agreement = agreementIn(run);
  const unprompted = tunedIn(results).outcomes.filter(
    (one) => one.kind === 'answerable' && !one.fired && isRefusal(one),
  ).length;
  const bare = run.queries.filter(({ kind, response }) => !response && kind !== 'answerable').length;
  return [
    describeUngraded(run.exam),
    errors > 0 &&
      `The judge failed on ${errors} replies. They are left out, not counted as 0. Score again to retry them.`,
    missing.length > 0 &&
      `There is no ${missing.join(' or ')} query among these, so the average is over the other kinds.`,
    unprompted > 0 &&
      `Of the good questions refused when tuned, the model refused ${unprompted} by itself, with the gate shut. A higher threshold will not help there.`,
    bare > run.queries.length / 4 && `${bare} conflicts have no reference reply. The judge is less sure without one.`,
    pinned > 0 && `Your pins, not the gate, decide ${pinned} of these queries.`,
    agreement.total > 0 &&
      `You gave ${agreement.total} ${agreement.total === 1 ? 'grade' : 'grades'} yourself, and the judge agrees with ${describeTally(agreement)}. Yours are the ones that count.`,
    ...run.notes,
  ].filter((note) => typeof note === 'string');
}
