import { useState, type ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { describeBytes, platforms, type Platform } from '../../src-main/contract/packs';
import { JobStatus } from '../jobs/JobStatus';
import { useBusy, useJob } from '../jobs/store';
import { useModels } from '../models/store';
import { select } from '../selection';
import type { Pair } from '../tuning/store';
import { Check } from '../ui/Choice';
import { Field } from '../ui/Field';
import { toggled } from '../ui/toggled';
import { useCall } from '../ui/use-call';
import { CastChoice } from './CastChoice';
import { OtherFiles } from './OtherFiles';
import { Report } from './Report';
import { exportPack, retune, useOrder, useReport } from './store';

function OrderForm({ pair, offer }: { pair: Pair; offer: CallOutput<'packs.candidates'> }): ReactElement {
  const { chosen = [pair.character], folder = offer.folder, runtimes, cpuOnly, withModel } = useOrder();
  const model = useModels(({ list }) => list.find(({ id }) => id === pair.model));
  const [busy, failure] = [useBusy(), useJob((state) => state.failure)];
  const [allowFailingPins, setAllowFailingPins] = useState(false);
  const cast = offer.characters.filter(({ id }) => chosen.includes(id));
  const unready = cast.filter(({ state }) => state !== 'ready').map(({ id }) => id);
  const order = {
    characters: cast.map(({ id }) => id),
    model: pair.model,
    folder,
    runtimes,
    cpuOnly,
    withModel,
    allowFailingPins,
  };

  return (
    <section className="card" aria-label="Export">
      <h2>Put your characters in a game</h2>
      <p className="muted">
        A pack holds the characters and their tunings. A small server plays it beside your game, and there are kits for
        Godot, Unity and Unreal.
      </p>
      <fieldset className="order" disabled={busy}>
        <CastChoice
          characters={offer.characters}
          chosen={chosen}
          onChange={(ids) => useOrder.setState({ chosen: ids })}
        />
        <fieldset className="stack">
          <legend className="eyebrow">For your players</legend>
          <Check
            label={`The model (${describeBytes(model?.bytes ?? 0)})`}
            value={withModel}
            onChange={(on) => useOrder.setState({ withModel: on })}
          />
          {Object.entries(platforms).map(([platform, name]) => (
            <Check
              key={platform}
              label={`A server for ${name}`}
              value={runtimes.includes(platform as Platform)}
              onChange={(on) => useOrder.setState({ runtimes: toggled(runtimes, platform as Platform, on) })}
            />
          ))}
          {runtimes.some((platform) => !platform.startsWith('macos')) && (
            <Check
              label="Smaller servers, which use no graphics card on Windows and Linux"
              value={cpuOnly}
              onChange={(on) => useOrder.setState({ cpuOnly: on })}
            />
          )}
        </fieldset>
        <Field
          label="Folder"
          note="A pack there is replaced"
          value={folder}
          onChange={(text) => useOrder.setState({ folder: text })}
        />
        {(allowFailingPins || failure?.includes('failing pins')) && (
          <Check
            label="Allow failing pins: only their exact wording will go your way"
            value={allowFailingPins}
            onChange={setAllowFailingPins}
          />
        )}
      </fieldset>
      {!busy && unready.length > 0 && (
        <button className="primary" onClick={() => void retune(unready, pair.model)}>
          Tune {unready.length === 1 ? cast.find(({ id }) => id === unready[0])?.name : `${unready.length} characters`}{' '}
          first
        </button>
      )}
      {!busy && unready.length === 0 && (
        <button
          className="primary"
          disabled={cast.length === 0 || !folder.trim()}
          onClick={() => void exportPack(order)}
        >
          Export the pack
        </button>
      )}
      <JobStatus />
    </section>
  );
}

function Exporting({ pair }: { pair: Pair }): ReactElement {
  const busy = useBusy();
  const { value, failure, outdated } = useCall('packs.candidates', { model: pair.model }, busy);
  if (value && !outdated) return <OrderForm pair={pair} offer={value} />;
  return <p className={failure ? 'failure' : 'muted'}>{failure ?? 'Looking through the characters…'}</p>;
}

export function ExportScreen({ pair }: { pair?: Pair }): ReactElement {
  const report = useReport((state) => state.report);

  return (
    <div className="tune-screen export-screen">
      {pair ? (
        <Exporting pair={pair} />
      ) : (
        <section className="card">
          <h2>Put your characters in a game</h2>
          <p className="muted">A character needs a model and a tuning before it can be exported.</p>
          <button className="primary" onClick={() => void select({ tab: 'Chat' })}>
            Go to tuning
          </button>
          <JobStatus />
        </section>
      )}
      <div className="export-aside">
        {report && <Report report={report} />}
        <OtherFiles pair={pair} />
      </div>
    </div>
  );
}
