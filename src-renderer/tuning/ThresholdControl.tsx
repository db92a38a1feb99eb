import { useMemo, type CSSProperties, type ReactElement } from 'react';
import { tally } from '../../src-main/contract/thresholds';
import type { TuningView } from '../../src-main/contract/tunings';
import { Figure } from '../ui/Figure';
import { NumberBox } from '../ui/NumberBox';
import { positionIn, scoreRange } from './score-range';
import { ScoreChart } from './ScoreChart';
import { ThresholdSlider } from './ThresholdSlider';
import { adjust, allowFalseAlarms, type Pair } from './store';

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
        <ThresholdSlider
          range={range}
          value={threshold}
          effect={`${conflicts.fired} of ${conflicts.total} conflicts caught, ${good.fired} of ${good.total} good questions refused`}
          onChange={(moved) => adjust(pair, { threshold: moved })}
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
