import { z } from 'zod';

export const progressSchema = z.object({
  stage: z.string(),
  /** 0 to 1 within the stage; null when there is no telling. */
  fraction: z.number().nullable(),
  secondsLeft: z.number().nullable(),
});
export type Progress = z.infer<typeof progressSchema>;

/** What long work is given: a way to be cancelled, and a way to say how far it is. */
export interface Job {
  signal: AbortSignal;
  report: (progress: Progress) => void;
}

/** Announces a stage, and returns the function that takes how much of `total` is done. */
export function startStage(job: Job, stage: string, total?: number): (done: number) => void {
  job.signal.throwIfAborted();
  job.report({ stage, fraction: total ? 0 : null, secondsLeft: null });
  // The pace is measured from the first report, so that work found already done does not count as fast.
  let first: { done: number; time: number } | undefined;
  let lastReport = 0;
  return (done) => {
    const time = performance.now();
    first ??= { done, time };
    if (!total || (time - lastReport < 100 && done < total)) return;
    lastReport = time;
    const elapsed = (time - first.time) / 1000;
    const secondsLeft = elapsed > 1 && done > first.done ? (elapsed * (total - done)) / (done - first.done) : null;
    job.report({ stage, fraction: done / total, secondsLeft });
  };
}

export function describeTimeLeft(seconds: number | null): string {
  if (seconds === null) return '';
  return seconds < 55
    ? `about ${Math.max(5, Math.ceil(seconds / 5) * 5)} s left`
    : `about ${Math.round(seconds / 60)} min left`;
}
