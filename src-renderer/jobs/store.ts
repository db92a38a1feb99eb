import { create } from 'zustand';
import type { CallOptions } from '../../src-main/contract/calls';
import type { Progress } from '../../src-main/contract/progress';
import { call } from '../api';
import type { ModelChoice } from '../models/ModelChoices';
import { select } from '../selection';
import { failureText } from '../ui/notices';
import { allSaved } from '../saving';

interface JobState {
  running?: { progress: Progress; cancel: () => void };
  failure?: string;
}

export const useJob = create<JobState>(() => ({}));
export const useBusy = (): boolean => useJob((state) => state.running !== undefined);

/** Runs one job at a time. `work` may return the model to show afterwards. */
export async function runJob(work: (options: Required<CallOptions>) => Promise<string | undefined>): Promise<boolean> {
  if (useJob.getState().running) return false;
  const controller = new AbortController();
  const show = (progress: Progress): void =>
    useJob.setState({ running: { progress, cancel: () => controller.abort() }, failure: undefined });
  show({ stage: 'Starting', fraction: null, secondsLeft: null });
  try {
    await allSaved();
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

/** The chosen model's id, once it is on this machine. */
export async function obtainModel(choice: ModelChoice, options: CallOptions): Promise<string> {
  return 'id' in choice ? choice.id : (await call('models.add', { source: choice.source }, options)).id;
}
