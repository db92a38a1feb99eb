import type { ReactElement } from 'react';
import { percent } from '../../src-main/contract/thresholds';
import type { Verdict } from '../../src-main/contract/tunings';
import { positionIn, type Range } from '../tuning/score-range';
import { kindLabels } from '../ui/kinds';

export function GateMeter({ verdict, range }: { verdict: Verdict; range: Range }): ReactElement {
  const { score, threshold, fired, kind } = verdict;
  return (
    <div className={fired ? 'gate fired' : 'gate'}>
      <strong>{fired ? `Gate fired${kind ? `: ${kindLabels[kind].meaning}` : ''}` : 'Gate shut'}</strong>
      <span className="meter" aria-hidden>
        <span className="fill" style={{ width: percent(positionIn(range, score)) }} />
        <span className="mark" style={{ left: percent(positionIn(range, threshold)) }} />
      </span>
      <span className="muted">
        score {score.toFixed(2)}, threshold {threshold.toFixed(2)}
      </span>
    </div>
  );
}
