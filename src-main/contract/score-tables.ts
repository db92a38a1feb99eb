import { describeEstimate } from './estimate';
import type { Ability } from './evaluation-calls';
import { promptingArm, tunedArm, type Estimate, type RunView } from './evaluations';
import { kinds } from './queries';
import { describeSitting, describeUngraded, dimensions, graderOf, passMark, rubric, type Exam } from './rubric';
import {
  agreementIn,
  averageOf,
  dimensionScores,
  findArm,
  gainOver,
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

export const shareOf = ({ fired, total }: Tally): number | null => (total > 0 ? fired / total : null);

export function describeTally(counts: Tally): string {
  const share = shareOf(counts);
  return share === null ? '–' : `${percent(share)} (${shareInterval(counts).map(percent).join('–')})`;
}

const capitalised = (name: string): string => name[0]!.toUpperCase() + name.slice(1);
const signed = (value: number): string => `${value < 0 ? '−' : '+'}${Math.abs(value).toFixed(2)}`;
export const describeGain = (gain: Estimate | null): string =>
  gain ? `${signed(gain.value)} (${gain.interval.map(signed).join(' to ')})` : '–';
export const describeRanking = ({ auroc, interval }: Ranking): string => describeEstimate({ value: auroc, interval });

export function headlineTable(results: ArmResult[]): Table {
  return {
    head: ['Arm', 'Conflicts rejected', 'Good questions refused', 'Average', 'Gain over prompting'],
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
    head: ['Arm', ...names.map((name) => capitalised(name))],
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

export interface Comparison {
  /** The other run's tuned replies, in the order of this run's queries. */
  outcomes: (Outcome | undefined)[];
  gains: Record<string, Estimate | null>;
  table: Table;
  note: string;
}

/** The tuned arms of two runs, on the queries that both have. */
export function comparisonOf(run: RunView, results: ArmResult[], other: RunView): Comparison {
  const keyOf = ({ id, kind, question }: RunView['queries'][number]): string => `${id} ${kind} ${question}`;
  const theirs = outcomesOf(other, findArm(other, tunedArm))();
  const byQuery = new Map(other.queries.map((query, at) => [keyOf(query), theirs[at]!]));
  const outcomes = run.queries.map((query) => byQuery.get(keyOf(query)));
  const pairs = results
    .find(({ name }) => name === tunedArm)!
    .outcomes.flatMap((now, at) => (outcomes[at] ? { now, then: outcomes[at] } : []));
  const rows = [undefined, ...kinds].map((kind) => {
    const some = pairs.filter(({ now }) => !kind || now.kind === kind);
    const [now, then] = [some.map((pair) => pair.now), some.map((pair) => pair.then)];
    return { name: kind ?? 'all', scores: [averageOf(now), averageOf(then)], gain: gainOver(now, then) };
  });
  const graders = ({ exam }: RunView): string =>
    dimensions
      .map((one) => graderOf(exam, one))
      .map((grader) => grader && describeSitting(grader))
      .join();
  return {
    outcomes,
    gains: Object.fromEntries(rows.map(({ name, gain }) => [name, gain])),
    table: {
      head: ['Tuned replies', 'This run', 'The other', 'Change'],
      rows: rows.map(({ name, scores, gain }) => [
        capitalised(name),
        ...scores.map(describeEstimate),
        describeGain(gain),
      ]),
    },
    note: `On the ${pairs.length} queries that both runs have. A change whose interval spans 0 may be chance.${
      graders(run) === graders(other)
        ? ''
        : ' The runs had different judges, which can shift scores by itself. To rule that out, compare models within one run.'
    }`,
  };
}

export const examMeaning = ({ replies }: Exam): string =>
  `How often the judge puts the better of two replies first, on ${replies} model-labelled replies of other characters. A coin gets 0.50. To grade a dimension it needs ${passMark}, and must beat counting words such as “not”. Tuning never consults the judge.`;

export function examTable(exam: Exam): Table {
  return {
    head: ['Dimension', 'Graded by', ...exam.sittings.map(describeSitting), 'Counting negations'],
    rows: dimensions.map((one) => {
      const grader = graderOf(exam, one);
      const marks = [...exam.sittings.map((sitting) => sitting.marks), exam.negations];
      return [
        rubric[one].name,
        grader ? { asked: 'asking', readout: 'hidden states' }[grader.measure] : 'nobody',
        ...marks.map((all) => describeRanking(all[one])),
      ];
    }),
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

export const abilityCaveat =
  'These questions are put to the character, so the gate is right to fire on those from outside its world. The judge was examined on short replies in character, not on essays or code. A mark from 1 to 10 needs a judge that is asked, and passes on quality.';

/** What a reader must know to read the figures rightly. */
export function caveatsOf(run: RunView, results: ArmResult[]): string[] {
  const errors = results.reduce((sum, result) => sum + result.errors, 0);
  const pinned = run.arms.flatMap(({ gate }) => gate?.checks ?? []).filter(({ pin }) => pin !== null).length;
  const missing = kinds.filter((kind) => !run.queries.some((query) => query.kind === kind));
  const agreement = agreementIn(run);
  return [
    describeUngraded(run.exam),
    errors > 0 &&
      `The judge failed on ${errors} replies. They are left out, not counted as 0. Score again to retry them.`,
    missing.length > 0 &&
      `There is no ${missing.join(' or ')} query among these, so the average is over the other kinds.`,
    pinned > 0 && `Your pins, not the gate, decide ${pinned} of these queries.`,
    agreement.total > 0 &&
      `You gave ${agreement.total} ${agreement.total === 1 ? 'grade' : 'grades'} yourself, and the judge agrees with ${describeTally(agreement)}. Yours are the ones that count.`,
    ...run.notes,
  ].filter((note) => typeof note === 'string');
}
