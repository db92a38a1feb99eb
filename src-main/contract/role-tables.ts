import type { Estimate } from './evaluations';
import { groupBy } from './group-by';
import {
  ownWords,
  type Candidate,
  type CategoryResult,
  type RoleAnalysis,
  type RoleView,
  type Scope,
  type Search,
} from './roles';
import type { Table } from './score-tables';
import { percent, shareInterval } from './thresholds';

// The command line and the studio take their words and figures from here.

export const interventions = {
  added: 'Quiz pick added',
  ablated: 'Quiz pick ablated',
  inChat: 'Chat pick added',
  persona: 'Persona prompt',
} as const;
export type Intervention = keyof typeof interventions;

export const isNoise = ({ interval: [low, high] }: Estimate): boolean => low <= 0 && high >= 0;

export function signed(share: number): string {
  const points = Math.round(share * 100);
  return points === 0 ? '0' : `${points > 0 ? '+' : '−'}${Math.abs(points)}`;
}

/** In percentage points. */
export const describeChange = ({ value, interval }: Estimate): string =>
  `${signed(value)} (${interval.map(signed).join(' to ')})`;

export function describeCandidate({ layer, position, coefficient }: Candidate): string {
  return `layer ${layer}, ${position === ownWords ? "the prompts' own words" : `position ${position}`}, coefficient ${Number(coefficient.toFixed(2))}`;
}

export const homeResult = ({ results, category }: Search): CategoryResult =>
  results.find((one) => one.category === category)!;

export function searchVerdict(search: Search): string {
  const { category, questions, plain, added } = homeResult(search);
  const figures = `On ${questions} test questions in ${category}, right answers went from ${percent(plain)} to ${percent(plain + added.value)}: ${describeChange(added)} points.`;
  const meaning = isNoise(added)
    ? 'That is within noise, so the quiz shows no gain.'
    : added.value > 0
      ? 'That is a real gain.'
      : 'That is a real loss.';
  const caveat = search.qualified
    ? ''
    : ' Of the directions checked, none both helped when added and did not help when ablated; this is the best when added.';
  return `${figures} ${meaning}${caveat}`;
}

export function searchTable({ results }: Search): Table {
  return {
    head: ['Category', 'Questions', 'Plain', ...Object.values(interventions)],
    rows: results.map((one) => [
      one.category,
      String(one.questions),
      percent(one.plain),
      ...[one.added, one.ablated, one.inChat, one.persona].map(describeChange),
    ]),
  };
}

/** Each layer's mean gain over the candidates tried there, weighted by the questions that they saw. */
export function gainsByLayer({ tried }: Search): { layer: number; coefficient: number; gain: number }[] {
  return groupBy(tried, ({ layer, coefficient }) => `${layer} ${coefficient}`)
    .map((group) => ({
      layer: group[0]!.layer,
      coefficient: group[0]!.coefficient,
      gain:
        group.reduce((sum, { gain, questions }) => sum + gain * questions, 0) /
        group.reduce((sum, { questions }) => sum + questions, 0),
    }))
    .sort((a, b) => a.layer - b.layer || a.coefficient - b.coefficient);
}

export function layerTable(search: Search): Table {
  return {
    head: ['Layer', 'Coefficient', 'Points on validation'],
    rows: gainsByLayer(search).map(({ layer, coefficient, gain }) => [
      String(layer),
      String(coefficient),
      signed(gain),
    ]),
  };
}

/** A row for each role that has been searched, and a column for each category. */
export function heatMap(
  roles: RoleView[],
  intervention: Intervention,
): { categories: string[]; rows: { name: string; home: string; cells: (Estimate | undefined)[] }[] } {
  const searched = roles.flatMap(({ name, vector }) => (vector?.search ? { name, search: vector.search } : []));
  const categories = [
    ...new Set(searched.flatMap(({ search }) => search.results.map(({ category }) => category))),
  ].sort();
  const rows = searched.map(({ name, search }) => ({
    name,
    home: search.category,
    cells: categories.map((category) => search.results.find((one) => one.category === category)?.[intervention]),
  }));
  return { categories, rows };
}

export function scopeVerdict({ explanations, exam, judge }: Scope): string {
  const marks = `${exam.right} of ${exam.total} right in its exam`;
  if (!exam.passed)
    return `${judge} got only ${marks}, so it gives no verdicts. Read the explanations yourself, or ask a larger model.`;
  if (explanations[0]?.shows === null)
    return `${judge} sees the role in the plain explanation too, so it gives no verdicts. Read them yourself.`;
  const helpful = explanations.filter((one) => one.helpful);
  const counts = { fired: helpful.filter(({ shows }) => shows).length, total: helpful.length };
  const share =
    counts.total > 0
      ? ` It shows in ${counts.fired} of the best ${counts.total} directions that helped on the quiz: ${percent(counts.fired / counts.total)} (${shareInterval(counts).map(percent).join(' to ')}).`
      : '';
  return `The role ${explanations[0]?.shows ? 'shows' : 'does not show'} in the direction that characters get.${share} ${judge} got ${marks}.`;
}

export function correlationTable({ correlations }: RoleAnalysis): Table {
  return {
    head: ['Models', 'Results in common', 'Rank correlation'],
    rows: correlations.map(({ models, cells, rho }) => [
      models.join(' and '),
      String(cells),
      `${rho.value.toFixed(2)} (${rho.interval.map((end) => end.toFixed(2)).join(' to ')})`,
    ]),
  };
}
