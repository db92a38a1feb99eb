import { useState, type ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';

import { JobStatus } from '../jobs/JobStatus';
import { useBusy } from '../jobs/store';
import { firstChoice, ModelChoices } from '../models/ModelChoices';
import { tune } from './job';

interface Props {
  character: CallOutput<'characters.describe'>;
  modelId?: string;
  onTuned: () => void;
}

export function TuneScreen({ character, modelId, onTuned }: Props): ReactElement {
  const [choice, setChoice] = useState(firstChoice(modelId));
  const busy = useBusy();

  return (
    <div className="tune-screen">
      <section className="card">
        <h2>Teach {character.name} when to say no</h2>
        <p className="muted">
          A small model plays along with anything: gadgets from another age, battles it never saw. Tuning spots messages
          that conflict with what the character can know, and steers only those replies. It all runs on this computer.
        </p>
        <ModelChoices choice={choice} disabled={busy} onChoose={setChoice} />
        {!busy && (
          <button
            className="primary"
            disabled={'source' in choice && !choice.source.trim()}
            onClick={() => void tune(character.id, choice).then((tuned) => tuned && onTuned())}
          >
            {'id' in choice ? 'Tune' : 'Get the model and tune'}
          </button>
        )}
        <JobStatus />
        {busy && <p className="muted small">Stopping loses nothing: it carries on from the same place next time.</p>}
      </section>
      <section className="profile">
        <h2 className="eyebrow">Profile</h2>
        <p>{character.description || 'This card has no description.'}</p>
      </section>
    </div>
  );
}
