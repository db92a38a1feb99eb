import type { ReactElement } from 'react';
import { kinds, type Kind } from '../../src-main/contract/queries';
import { kindLabels } from './kinds';

interface Props {
  label: string;
  value: Kind | undefined;
  counts?: Record<Kind, number>;
  onChange: (kind: Kind) => void;
}

export function KindButtons({ label, value, counts, onChange }: Props): ReactElement {
  return (
    <div className="kinds" role="group" aria-label={label}>
      {kinds.map((kind) => (
        <button
          key={kind}
          aria-pressed={kind === value}
          title={kindLabels[kind].meaning}
          onClick={() => onChange(kind)}
        >
          {kindLabels[kind].name} {counts?.[kind].toLocaleString()}
        </button>
      ))}
    </div>
  );
}
