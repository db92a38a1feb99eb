import type { ReactElement } from 'react';
import { percent, type Tally } from '../../src-main/contract/thresholds';

export function Figure({ name, counts, tone }: { name: string; counts: Tally; tone: string }): ReactElement {
  return (
    <div className={`figure ${tone}`} role="group" aria-label={name}>
      <strong>{counts.total > 0 ? percent(counts.fired / counts.total) : '–'}</strong>
      <span>{name}</span>
      <span className="muted">
        {counts.fired} of {counts.total}
      </span>
    </div>
  );
}
