import type { ReactElement } from 'react';
import { NumberBox } from './NumberBox';

interface Props {
  label: string;
  value: number;
  max: number;
  onChange: (value: number) => void;
}

/** A strength, with a box for its number. */
export function Slider({ label, value, max, onChange }: Props): ReactElement {
  const range = { min: 0, max, step: 0.05, value };
  return (
    <div className="spread">
      <input type="range" aria-label={label} {...range} onChange={({ target }) => onChange(target.valueAsNumber)} />
      <NumberBox label={`${label} as a number`} {...range} onChange={onChange} />
    </div>
  );
}
