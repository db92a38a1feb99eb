import type { ReactElement } from 'react';
import { describeTimeLeft } from '../../src-main/contract/progress';
import { useJob } from './store';

export function JobStatus(): ReactElement | null {
  const { running, failure } = useJob();
  if (failure) {
    return (
      <p className="failure" role="alert">
        {failure}
      </p>
    );
  }
  if (!running) return null;
  const { stage, fraction, secondsLeft } = running.progress;
  return (
    <div className="job">
      <div className="spread">
        <span role="status">{stage}…</span>
        <span className="muted">{describeTimeLeft(secondsLeft)}</span>
      </div>
      <div className="spread">
        <progress aria-label={stage} value={fraction ?? undefined} />
        <button onClick={running.cancel}>Stop</button>
      </div>
    </div>
  );
}
