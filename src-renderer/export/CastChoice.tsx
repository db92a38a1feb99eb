import type { ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { toggled } from '../ui/toggled';

interface Props {
  characters: CallOutput<'packs.candidates'>['characters'];
  chosen: string[];
  onChange: (ids: string[]) => void;
}

const states = {
  ready: 'Ready',
  stale: 'Changed since it was tuned',
  untuned: 'Not tuned on this model',
  damaged: 'Its files are damaged',
};

export function CastChoice({ characters, chosen, onChange }: Props): ReactElement {
  const tuned = characters.filter(({ state }) => state === 'ready' || state === 'stale');
  const inOrder = [...tuned, ...characters.filter((one) => !tuned.includes(one))];
  return (
    <div className="stack" role="group" aria-label="Characters to export">
      <div className="spread">
        <h3 className="eyebrow">Characters</h3>
        {tuned.length > 1 && (
          <button className="quiet small" onClick={() => onChange(tuned.map(({ id }) => id))}>
            Choose all that are tuned
          </button>
        )}
      </div>
      <div className="choices cast">
        {inOrder.map(({ id, name, state }) => (
          <label key={id} className="choice" title={id}>
            <input
              type="checkbox"
              checked={chosen.includes(id)}
              onChange={({ target }) => onChange(toggled(chosen, id, target.checked))}
            />
            {name}
            <span className="muted">{states[state]}</span>
          </label>
        ))}
      </div>
    </div>
  );
}
