import { create } from 'zustand';
import type { CallOptions } from '../../src-main/contract/calls';
import type { Progress } from '../../src-main/contract/progress';
import type { Method } from '../../src-main/contract/tunings';
import { call } from '../api';
import type { ModelChoice } from '../models/ModelChoices';
import { select } from '../selection';
import { failureText } from '../ui/notices';
import { adjustmentsSaved, type Pair } from './store';

interface JobState {
  running?: { progress: Progress; cancel: () => void };
  failure?: string;
}

export const useJob = create<JobState>(() => ({}));

/** Runs one job at a time. `work` returns the model to show afterwards. */
async function runJob(work: (options: CallOptions) => Promise<string>): Promise<boolean> {
  if (useJob.getState().running) return false;
  const controller = new AbortController();
  const show = (progress: Progress): void =>
    useJob.setState({ running: { progress, cancel: () => controller.abort() }, failure: undefined });
  show({ stage: 'Starting', fraction: null, secondsLeft: null });
  try {
    await adjustmentsSaved();
    const model = await work({
      signal: controller.signal,
      onEvent: (event) => 'progress' in event && show(event.progress),
    });
    await select({ model });
    return true;
  } catch (error) {
    useJob.setState({ failure: failureText(error) });
    await select({});
    return false;
  } finally {
    useJob.setState({ running: undefined });
  }
}

export function tune(character: string, choice: ModelChoice, method?: Method): Promise<boolean> {
  return runJob(async (options) => {
    const model = 'id' in choice ? choice.id : (await call('models.add', { source: choice.source }, options)).id;
    await call('tuning.run', { character, model, method }, options);
    return model;
  });
}

export function improveGate(pair: Pair, method: Method): Promise<boolean> {
  return runJob(async (options) => {
    await call('bank.fit', pair, options);
    await call('tuning.run', { ...pair, method }, options);
    return pair.model;
  });
}

export function borrowTuning(pair: Pair, from: Pair): Promise<boolean> {
  return runJob(async (options) => {
    await call('tuning.transfer', { ...pair, from }, options);
    return pair.model;
  });
}
