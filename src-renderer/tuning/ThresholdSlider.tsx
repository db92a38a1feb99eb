import type { ReactElement } from 'react';
import { positionIn, type Range } from './score-range';

const steps = 200;

interface Props {
  range: Range;
  value: number;
  /** What a screen reader says in place of the score. */
  effect: string;
  onChange: (threshold: number) => void;
}

export function ThresholdSlider({ range, value, effect, onChange }: Props): ReactElement {
  return (
    <input
      type="range"
      aria-label="Threshold"
      aria-valuetext={effect}
      min={0}
      max={steps}
      value={Math.round(positionIn(range, value) * steps)}
      onChange={({ target }) => onChange(range[0] + (target.valueAsNumber / steps) * (range[1] - range[0]))}
    />
  );
}
