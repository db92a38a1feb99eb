import { create } from 'zustand';
import type { RunSummary, RunView } from '../../src-main/contract/evaluations';
import type { Grades } from '../../src-main/contract/rubric';
import { call } from '../api';
import { readSettled, save } from '../saving';
import { notifyFailure } from '../ui/notices';

export const views = ['Overview', 'Replies', 'Research'] as const;

interface ScoreState {
  /** Whose runs these are. */
  character?: string;
  runs: RunSummary[];
  run?: RunView;
  /** The run that it is compared with. */
  other?: RunView;
  view: (typeof views)[number];
  /** The reply that is open: its arm, and its query's place. */
  cell?: { arm: string; at: number };
  /** Where the slider stands on a run whose tuning is gone. */
  threshold?: number;
}

export const useScores = create<ScoreState>(() => ({ runs: [], view: 'Overview' }));

let latestRefresh = 0;
/** What the author has picked. With no run picked, the latest is shown. */
const picked: { run?: string; other?: string } = {};

export async function refreshScores(character: string): Promise<void> {
  const refresh = ++latestRefresh;
  const fresh = await readSettled(async () => {
    const runs = await call('evaluation.list', { character });
    const known = (id?: string): string | undefined => runs.find((run) => run.id === id)?.id;
    const read = (run?: string): Promise<RunView> | undefined =>
      run ? call('evaluation.read', { character, run }) : undefined;
    const id = known(picked.run) ?? runs[0]?.id;
    return { runs, run: await read(id), other: await read(picked.other === id ? undefined : known(picked.other)) };
  });
  if (refresh !== latestRefresh) return;
  useScores.setState(({ run }) => ({
    character,
    ...fresh,
    ...(fresh.run?.id !== run?.id && { cell: undefined, threshold: undefined }),
  }));
}

export function pickRuns(choice: typeof picked): void {
  Object.assign(picked, choice);
  const { character } = useScores.getState();
  if (character) refreshScores(character).catch(notifyFailure);
}

export function overrule(runId: string, reply: string, grades: Grades): void {
  const { character, run, other } = useScores.getState();
  if (!character || !run) return;
  const overruled = { ...run.overruled, [reply]: grades };
  useScores.setState({ run: { ...run, overruled }, other: other && { ...other, overruled } });
  save(() => call('evaluation.overrule', { character, run: runId, reply, grades }));
}
