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

/** Shows the run that is asked for, or else the one on screen, or else the latest. */
export async function refreshScores(character: string, wanted?: string): Promise<void> {
  const refresh = ++latestRefresh;
  const shown = useScores.getState();
  const fresh = await readSettled(async () => {
    const runs = await call('evaluation.list', { character });
    const known = (id?: string): string | undefined => runs.find((run) => run.id === id)?.id;
    const read = (run?: string): Promise<RunView> | undefined =>
      run ? call('evaluation.read', { character, run }) : undefined;
    const id = known(wanted ?? shown.run?.id) ?? runs[0]?.id;
    return {
      runs,
      run: await read(id),
      other: await read(shown.other?.id === id ? undefined : known(shown.other?.id)),
    };
  });
  if (refresh !== latestRefresh) return;
  useScores.setState({
    character,
    ...fresh,
    ...(fresh.run?.id !== shown.run?.id && { cell: undefined, threshold: undefined }),
  });
}

export function compareWith(character: string, run: string): void {
  if (!run) return useScores.setState({ other: undefined });
  call('evaluation.read', { character, run }).then(
    (other) => useScores.getState().character === character && useScores.setState({ other }),
    notifyFailure,
  );
}

export function overrule(runId: string, reply: string, grades: Grades): void {
  const { character, run, other } = useScores.getState();
  if (!character || !run) return;
  const overruled = { ...run.overruled, [reply]: grades };
  useScores.setState({ run: { ...run, overruled }, other: other && { ...other, overruled } });
  save(() => call('evaluation.overrule', { character, run: runId, reply, grades }));
}
