import { describeEstimate } from './estimate';
import { tunedArm, type Estimate, type RunView } from './evaluations';
import { kinds } from './queries';
import { describeSitting, dimensions, graderOf } from './rubric';
import { capitalised, describeGain, type ArmResult, type Table } from './score-tables';
import { averageOf, findArm, gainOver, outcomesOf, type Outcome } from './scores';

export interface Comparison {
  /** The other run's tuned replies, in the order of this run's queries. */
  outcomes: (Outcome | undefined)[];
  gains: Record<string, Estimate | null>;
  table: Table;
  note: string;
}

const keyOf = ({ id, kind, question }: RunView['queries'][number]): string => `${id} ${kind} ${question}`;
const graders = ({ exam }: RunView): string =>
  dimensions
    .map((one) => graderOf(exam, one))
    .map((grader) => grader && describeSitting(grader))
    .join();

/**
 * Matches two runs' queries once, and returns the function that compares their tuned replies on those that both have.
 * Two runs of one tuning share its threshold.
 */
export function compareRuns(run: RunView, other: RunView): (tuned: ArmResult, threshold?: number) => Comparison {
  const places = new Map(other.queries.map((query, at) => [keyOf(query), at]));
  const matches = run.queries.map((query) => places.get(keyOf(query)));
  const shared = [...matches.keys()].filter((at) => matches[at] !== undefined);
  const theirsAt = outcomesOf(other, findArm(other, tunedArm));
  const note = `On the ${shared.length} queries that both runs have. A change whose interval spans 0 may be chance.${
    graders(run) === graders(other)
      ? ''
      : ' The runs had different judges, which can shift scores by itself. To rule that out, compare models within one run.'
  }`;

  return (tuned, threshold = findArm(run, tunedArm).gate!.threshold) => {
    const theirs = theirsAt(other.tuning === run.tuning ? threshold : undefined);
    const outcomes = matches.map((at) => (at === undefined ? undefined : theirs[at]));
    const rows = [undefined, ...kinds].map((kind) => {
      const some = shared.filter((at) => !kind || run.queries[at]!.kind === kind);
      const [now, then] = [some.map((at) => tuned.outcomes[at]!), some.map((at) => outcomes[at]!)];
      return { name: kind ?? 'all', scores: [averageOf(now), averageOf(then)], gain: gainOver(now, then) };
    });
    const table = {
      head: ['Tuned replies', 'This run', 'The other', 'Change'],
      rows: rows.map(({ name, scores, gain }) => [
        capitalised(name),
        ...scores.map(describeEstimate),
        describeGain(gain),
      ]),
    };
    return { outcomes, gains: Object.fromEntries(rows.map(({ name, gain }) => [name, gain])), table, note };
  };
}
