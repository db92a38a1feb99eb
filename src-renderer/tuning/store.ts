import { create } from 'zustand';
import type { CallInput } from '../../src-main/contract/calls';
import { falseAlarmsAt, thresholdFor } from '../../src-main/contract/thresholds';
import type { TuningView } from '../../src-main/contract/tunings';
import { call } from '../api';
import { readSettled, save } from '../saving';

export interface Pair {
  character: string;
  model: string;
}

interface TuningState {
  /** Whose tuning this is; absent until the first has been read. */
  loadedFor?: Partial<Pair>;
  tuning: TuningView | null;
}

export const useTuning = create<TuningState>(() => ({ tuning: null }));

type Adjustment = Pick<CallInput<'tuning.adjust'>, 'threshold' | 'strength' | 'openings' | 'retells'>;
let unsaved: (Pair & Adjustment & Pick<CallInput<'tuning.adjust'>, 'method'>) | undefined;

let latestRefresh = 0;

export async function refreshTuning(character?: string, model?: string): Promise<void> {
  const refresh = ++latestRefresh;
  const tuning = character && model ? await readSettled(() => call('tuning.find', { character, model })) : null;
  if (refresh !== latestRefresh) return;

  useTuning.setState({ loadedFor: { character, model }, tuning });
}

/** Shows the change at once. Moves made while a save is under way are merged into the next. */
export function adjust(pair: Pair, adjustment: Adjustment): void {
  const { tuning } = useTuning.getState();
  if (!tuning) return;

  const { threshold, retells = tuning.recipe.retells } = adjustment;
  const falseAlarms = threshold === undefined ? tuning.falseAlarms : falseAlarmsAt(tuning.goodScores, threshold);
  useTuning.setState({ tuning: { ...tuning, ...adjustment, falseAlarms, recipe: { ...tuning.recipe, retells } } });

  unsaved = { ...unsaved, ...adjustment, ...pair, method: tuning.gate.method };
  save(async () => {
    const input = unsaved;
    unsaved = undefined;
    if (input) await call('tuning.adjust', input);
  });
}

export function allowFalseAlarms(pair: Pair, share: number): void {
  const { tuning } = useTuning.getState();
  if (tuning) adjust(pair, { threshold: thresholdFor(tuning.goodScores, share) });
}
