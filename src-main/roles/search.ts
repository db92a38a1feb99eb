import { startStage, type Job } from '../contract/progress';
import type { Candidate, Grid, Search } from '../contract/roles';
import { fullGrid, spreadOver } from './candidates';
import { additionOf, directionAt, type Directions } from './directions';
import { tokensIn, type Change, type ExamRoom, type Mark, type Sheet } from './exam-room';

/** The fast search's share of the full grid's tokens. It is below a twentieth, as its smaller batches share less. */
const fastShare = 1 / 22;
const reducedGrid = 12;
/** Each round keeps a third of the candidates, and asks three times the questions. */
const rounds = [1 / 9, 1 / 3, 1];

interface Runner {
  candidate: Candidate;
  marks: Mark[];
  ablationGain?: number;
}

const meanOf = (marks: Mark[], key: keyof Mark): number =>
  marks.reduce((sum, mark) => sum + mark[key], 0) / marks.length;

/** How many candidates take part in each round, given what each round costs one of them. */
export function planRounds(candidates: number, costs: number[], budget: number): number[] {
  const sizesFrom = (first: number): number[] => costs.map((_, round) => Math.max(1, Math.round(first / 3 ** round)));
  const costOf = (first: number): number =>
    sizesFrom(first).reduce((sum, size, round) => sum + size * costs[round]!, 0);
  let first = candidates;
  while (first > 3 && costOf(first) > budget) first--;
  return sizesFrom(first);
}

/** Chooses a direction and a coefficient on the validation sheet. */
export async function searchGrid(
  room: ExamRoom,
  directions: Directions,
  sheet: Sheet,
  grid: Grid,
  job: Job,
): Promise<Omit<Search, 'category' | 'inChat' | 'results'>> {
  const all = fullGrid(directions);
  const whole = tokensIn(sheet);
  // The grid too needs the plain answers, and ablates only until a direction passes.
  const tokens = { used: 0, grid: (all.length + 2) * whole };
  const ends = rounds.map((share) => Math.ceil(sheet.length * share));
  const parts = ends.map((end, round) => sheet.slice(ends[round - 1] ?? 0, end));
  const budget = grid === 'fast' ? tokens.grid * fastShare : Infinity;
  const sizes =
    grid === 'fast'
      ? planRounds(all.length, parts.map(tokensIn), budget - 3 * whole)
      : parts.map(() => Math.min(all.length, grid === 'full' ? Infinity : reducedGrid));
  const advance = startStage(
    job,
    'Trying directions on the quiz',
    sizes.reduce((sum, size, round) => sum + size * tokensIn(parts[round]!), 2 * whole),
  );
  const sit = (part: Sheet, change: Change): Promise<Mark[]> =>
    room.sit(part, change, (count) => advance((tokens.used += count)));

  const plain = await sit(sheet, {});
  const gain = ({ marks }: Pick<Runner, 'marks'>, key: keyof Mark): number =>
    meanOf(marks, key) - meanOf(plain.slice(0, marks.length), key);
  const runners = spreadOver(all, sizes[0]!).map((candidate): Runner => ({ candidate, marks: [] }));
  for (const [round, part] of parts.entries()) {
    for (const runner of runners.slice(0, sizes[round]))
      runner.marks.push(...(await sit(part, { steering: additionOf(directions, runner.candidate) })));
    // On a few questions the count of right answers is too coarse to rank by.
    const first = round === parts.length - 1 ? 'right' : 'chance';
    runners.sort(
      (a, b) =>
        b.marks.length - a.marks.length || gain(b, first) - gain(a, first) || gain(b, 'chance') - gain(a, 'chance'),
    );
  }

  let winner: Runner | undefined;
  for (const runner of runners.filter((one) => one.marks.length === sheet.length && gain(one, 'right') > 0)) {
    if (runner !== runners[0] && tokens.used + whole > budget) break;
    runner.ablationGain = gain(
      { marks: await sit(sheet, { ablation: directionAt(directions, runner.candidate) }) },
      'right',
    );
    if (runner.ablationGain <= 0) winner = runner;
    if (winner) break;
  }
  return {
    grid,
    questions: sheet.length,
    plain: meanOf(plain, 'right'),
    tokens,
    tried: runners.map((runner) => ({
      ...runner.candidate,
      questions: runner.marks.length,
      gain: gain(runner, 'right'),
      ablationGain: runner.ablationGain,
    })),
    pick: (winner ?? runners[0]!).candidate,
    qualified: winner !== undefined,
  };
}
