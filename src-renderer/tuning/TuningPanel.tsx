import type { ReactElement } from 'react';
import { conflictKinds, type ConflictKind } from '../../src-main/contract/queries';
import { strongest, type TuningView } from '../../src-main/contract/tunings';
import { JobStatus } from '../jobs/JobStatus';
import { useBusy } from '../jobs/store';
import { RoleSliders } from '../roles/RoleSliders';
import { kindLabels } from '../ui/kinds';
import { Slider } from '../ui/Slider';
import { improveGate, tune } from './job';
import { Research } from './Research';
import { adjust, type Pair } from './store';
import { ThresholdControl } from './ThresholdControl';

const openingHints: Record<ConflictKind, string> = {
  setting: 'I have never heard of',
  profile: 'You have me wrong.',
  fact: 'That is not how it went.',
  absent: 'I was not there.',
};

export default function TuningPanel({ pair, tuning }: { pair: Pair; tuning: TuningView }): ReactElement {
  const busy = useBusy();
  const { strength, bank, openings, gate } = tuning;
  return (
    <aside className="panel" aria-label="Tuning">
      {tuning.stale && !busy && (
        <div className="banner spread">
          The character, its queries or its pins have changed.
          <button onClick={() => void tune(pair.character, { id: pair.model }, gate.method)}>Retune</button>
        </div>
      )}
      {bank && bank.used < bank.total && !busy && (
        <div className="banner spread">
          This model’s gate has studied {bank.used} of {bank.total} example characters.
          <button onClick={() => void improveGate(pair, gate.method)}>Improve</button>
        </div>
      )}
      <JobStatus />
      <RoleSliders pair={pair} />
      {/* A retuned gate scores on a new scale, so the old threshold must hold still. */}
      <fieldset disabled={busy}>
        <ThresholdControl pair={pair} tuning={tuning} />
      </fieldset>
      <section>
        <h2>Strength</h2>
        <Slider
          label="Strength"
          value={strength}
          max={strongest}
          onChange={(value) => adjust(pair, { strength: value })}
        />
        <p className="muted small">
          Raise it if replies still play along. Lower it if they ramble or lose their voice.{' '}
        </p>
        {gate.method !== 'paper' && (
          <label className="inline small">
            <input
              type="checkbox"
              checked={tuning.recipe.retells}
              onChange={({ target }) => adjust(pair, { retells: target.checked })}
            />
            Correct wrong details in the card’s own words
          </label>
        )}
      </section>

      {gate.method !== 'paper' && (
        <details>
          <summary>Opening words</summary>
          <p className="muted small">
            Start each refusal in the character’s own words. The model adds one sentence, if it can keep to the card.
          </p>
          {conflictKinds.map((kind) => (
            <label key={kind} className="stack small">
              {kindLabels[kind].name}: {kindLabels[kind].meaning}
              <input
                type="text"
                maxLength={200}
                placeholder={openingHints[kind]}
                value={openings[kind] ?? ''}
                onChange={({ target }) => adjust(pair, { openings: { ...openings, [kind]: target.value } })}
              />
            </label>
          ))}
        </details>
      )}
      <Research key={tuning.id} pair={pair} tuning={tuning} busy={busy} />
    </aside>
  );
}
