import { useMemo, type CSSProperties, type ReactElement } from 'react';
import { percent, tally, type Tally } from '../../src-main/contract/thresholds';
import type { TuningView } from '../../src-main/contract/tunings';
import { NumberBox } from '../ui/NumberBox';
import { positionIn, scoreRange } from './score-range';
import { ScoreChart } from './ScoreChart';
import { adjust, allowFalseAlarms, type Pair } from './store';

function Figure({ name, counts, tone }: { name: string; counts: Tally; tone: string }): ReactElement {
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

export function ThresholdControl({ pair, tuning }: { pair: Pair; tuning: TuningView }): ReactElement {
  const { scores, goodScores, threshold } = tuning;
  const range = useMemo(() => scoreRange({ scores, goodScores }), [scores, goodScores]);
  const { conflicts, good } = tally(scores, threshold);
  const own = scores.some(({ split }) => split !== undefined);
  return (
    <section>
      <div className="spread">
        <h2>Threshold</h2>
        <span className="muted">{threshold.toFixed(2)}</span>
      </div>
      <div className="figures">
        <Figure name="conflicts caught" counts={conflicts} tone="conflict" />
        <Figure name="good questions refused" counts={good} tone="good" />
      </div>
      <div className="plot" style={{ '--at': positionIn(range, threshold) } as CSSProperties}>
        <input
          type="range"
          aria-label="Threshold"
          aria-valuetext={`${conflicts.fired} of ${conflicts.total} conflicts caught, ${good.fired} of ${good.total} good questions refused`}
          min={0}
          max={200}
          value={Math.round(positionIn(range, threshold) * 200)}
          onChange={({ target }) =>
            adjust(pair, { threshold: range[0] + (target.valueAsNumber / 200) * (range[1] - range[0]) })
          }
        />
        <div className="refused-zone" aria-hidden />
        <ScoreChart scores={scores} range={range} />
      </div>
      <p className="muted small">
        {own
          ? 'Each dot is one of your queries, scored by a gate that had not seen it.'
          : 'These dots are other characters’ queries. Import your own to see how this character fares.'}{' '}
        The shaded ones are refused.
      </p>
      <label className="inline small">
        Refuse about
        <NumberBox
          label="Percentage of good messages that may be refused"
          value={Math.round(tuning.falseAlarms * 100)}
          min={0}
          max={100}
          step={1}
          onChange={(value) => allowFalseAlarms(pair, value / 100)}
        />
        % of good messages
      </label>
    </section>
  );
}
