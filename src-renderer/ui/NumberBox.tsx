import { useState, type ReactElement } from 'react';

interface Props {
  label: string;
  value: number;
  min: number;
  max: number;
  step: number;
  onChange: (value: number) => void;
}

/** Keeps what is being typed, such as "0.", until the box is left. */
export function NumberBox({ label, value, onChange, ...range }: Props): ReactElement {
  const [draft, setDraft] = useState<string>();
  return (
    <input
      type="number"
      aria-label={label}
      {...range}
      value={draft ?? value}
      onBlur={() => setDraft(undefined)}
      onChange={({ target }) => {
        setDraft(target.value);
        if (target.valueAsNumber >= range.min && target.valueAsNumber <= range.max) onChange(target.valueAsNumber);
      }}
    />
  );
}
