import { create } from 'zustand';
import type { Ability, Analysis, JudgeChoice } from '../../src-main/contract/evaluation-calls';
import type { ReportFormat } from '../../src-main/contract/evaluations';
import type { TuningView } from '../../src-main/contract/tunings';
import { call } from '../api';
import { download, readFile } from '../files';
import { runJob } from '../jobs/store';
import { chosenServer, rememberServer } from '../models/server';
import { useQueries } from '../queries/store';
import { save } from '../saving';
import { select } from '../selection';
import { useTuning, type Pair } from '../tuning/store';
import { pickRuns, useScores } from './store';

/** Beside these, the id of a model to ask. */
export const judges = { builtIn: '', server: 'server' };

/** What the next run will do. */
export const usePlan = create(() => ({
  judge: judges.builtIn,
  limit: 'all',
  paper: false,
  compare: [] as string[],
  lora: '',
}));

/** By tuning and its settings, so that none outlives a change. Both are cached, so asking again after a restart takes seconds. */
export const useFindings = create<Record<string, { ability?: Ability; analysis?: Analysis } | undefined>>(() => ({}));
export function findingsKey({ tuning }: { tuning: TuningView | null }): string {
  return JSON.stringify(
    tuning && [tuning.id, tuning.stale, tuning.threshold, tuning.strength, tuning.openings, tuning.recipe],
  );
}

function note(key: string, finding: { ability?: Ability; analysis?: Analysis }): void {
  useFindings.setState((all) => ({ [key]: { ...all[key], ...finding } }));
}

async function withJudge<Result>(work: (judge?: JudgeChoice) => Promise<Result>): Promise<Result> {
  const { judge } = usePlan.getState();
  if (judge !== judges.server) return work(judge ? { model: judge } : undefined);
  const result = await work(chosenServer());
  rememberServer();
  return result;
}

export function evaluate(pair: Pair): void {
  const { limit, paper, compare, lora } = usePlan.getState();
  const input = {
    ...pair,
    paper,
    limit: Number(limit) || undefined,
    compare: compare.filter((id) => id !== pair.model),
    lora: lora.trim() ? [lora.trim()] : [],
  };
  void runJob(async (options) => {
    await withJudge((judge) => call('evaluation.run', { ...input, judge }, options));
    return void pickRuns({ run: undefined });
  });
}

export function measureAbility(pair: Pair, file: File, limit?: number): void {
  const key = findingsKey(useTuning.getState());
  void runJob(async (options) => {
    const input = { ...pair, limit, file: await readFile(file) };
    return void note(key, {
      ability: await withJudge((judge) => call('evaluation.ability', { ...input, judge }, options)),
    });
  });
}

export function analyse(pair: Pair, others: string[]): void {
  const key = findingsKey(useTuning.getState());
  void runJob(
    async (options) => void note(key, { analysis: await call('evaluation.analyse', { ...pair, others }, options) }),
  );
}

export function exportRun(character: string, run: string, format: ReportFormat): void {
  save(async () =>
    download(await call('evaluation.export', { character, run, format, threshold: useScores.getState().threshold })),
  );
}

export function exportTrainingFile(character: string): void {
  save(async () => download(await call('evaluation.trainingFile', { character })));
}

export function deleteRun(character: string, run: string): void {
  save(() => call('evaluation.delete', { character, run }));
  void select({});
}

export async function openQuery(character: string, id: string): Promise<void> {
  await select({ character, tab: 'Queries' });
  useQueries.setState({ cursor: id, panel: 'query' });
}
