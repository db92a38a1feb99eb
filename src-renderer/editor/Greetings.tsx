import type { ReactElement } from 'react';
import { Field } from '../ui/Field';

interface Props {
  noun: string;
  texts: string[] | null | undefined;
  onChange: (texts: string[]) => void;
}

export function Greetings({ noun, texts, onChange }: Props): ReactElement {
  const all = texts ?? [];
  return (
    <div className="stack">
      {all.map((text, index) => (
        <Field
          key={index}
          type="long"
          label={`${noun[0]!.toUpperCase()}${noun.slice(1)} ${index + 1}`}
          value={text}
          onChange={(changed) => onChange(all.with(index, changed))}
        />
      ))}
      <div className="inline">
        <button onClick={() => onChange([...all, ''])}>Add {noun}</button>
        {all.includes('') && <button onClick={() => onChange(all.filter(Boolean))}>Remove empty ones</button>}
      </div>
    </div>
  );
}
