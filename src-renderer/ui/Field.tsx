import { useId, useState, type ChangeEvent, type ReactElement } from 'react';

interface Props {
  label: string;
  value: string;
  /** Shown beside the label. */
  note?: string;
  placeholder?: string;
  maxLength?: number;
  type?: 'text' | 'long' | 'number' | 'password';
  onChange?: (value: string) => void;
  /** Called once, with the finished text, when the field is left. */
  onDone?: (value: string) => void;
}

/** Keeps what is being typed, such as a trailing comma or an empty name, until the field is left. */
export function Field({
  label,
  value,
  note,
  placeholder,
  maxLength,
  type = 'text',
  onChange,
  onDone,
}: Props): ReactElement {
  const id = useId();
  const [draft, setDraft] = useState<string>();
  const control = {
    id,
    placeholder,
    maxLength,
    value: draft ?? value,
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void {
      setDraft(target.value);
      onChange?.(target.value);
    },
    onBlur(): void {
      if (draft !== undefined && draft !== value) onDone?.(draft);
      setDraft(undefined);
    },
  };
  return (
    <div className="field">
      <div className="spread">
        <label htmlFor={id}>{label}</label>
        <span className="muted small">{note}</span>
      </div>
      {type === 'long' ? <textarea {...control} /> : <input type={type} autoComplete="off" {...control} />}
    </div>
  );
}
