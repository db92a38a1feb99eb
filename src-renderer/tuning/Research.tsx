import { useState, type ReactElement } from 'react';
import { describeRanking } from '../../src-main/contract/score-tables';
import { methods, type Method, type TuningView } from '../../src-main/contract/tunings';
import { useCharacters } from '../characters/store';
import { useModels } from '../models/store';
import { borrowTuning, tune } from './job';
import type { Pair } from './store';

const methodNames: Record<Method, string> = {
  full: 'Full gate (most accurate)',
  'single-pass': 'Single-pass gate (fastest first word)',
  paper: 'RoleRef paper',
};

function Picker(props: {
  label: string;
  items: { id: string; name: string }[];
  value: string;
  onPick: (id: string) => void;
}): ReactElement {
  return (
    <select aria-label={props.label} value={props.value} onChange={({ target }) => props.onPick(target.value)}>
      {props.items.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function Research({ pair, tuning, busy }: { pair: Pair; tuning: TuningView; busy: boolean }): ReactElement {
  const [method, setMethod] = useState(tuning.gate.method);
  const [from, setFrom] = useState(pair);
  const characters = useCharacters((state) => state.list) ?? [];
  const models = useModels((state) => state.list);
  const { test, gate, recipe, transfer } = tuning;
  const facts = {
    'Test queries': test?.queries,
    'AUROC (95%)': test && describeRanking(test.gate),
    'Length alone': test && describeRanking(test.length),
    'Borrowed from': transfer && `${transfer.character}, ${transfer.model}`,
    'AUROC there': transfer?.sourceAuroc?.toFixed(2),
    'AUROC if tuned here': transfer?.ownAuroc?.toFixed(2),
    'Gate layers': gate.layers.join(', '),
    'Refined by your queries': tuning.refined ? 'yes' : 'no',
    'Steered layers': `${recipe.layers[0]}–${recipe.layers.at(-1)}, scale ${recipe.scale}`,
    'Steered tokens': recipe.steeredTokens ?? 'all',
  };
  return (
    <details>
      <summary>Research</summary>
      <dl>
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name} className="spread">
                <dt className="muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      <fieldset disabled={busy} className="stack">
        <legend className="eyebrow">Method</legend>
        <Picker
          label="Method"
          items={methods.map((id) => ({ id, name: methodNames[id] }))}
          value={method}
          onPick={(id) => setMethod(id as Method)}
        />
        <button onClick={() => void tune(pair.character, { id: pair.model }, method)}>Tune with this method</button>
      </fieldset>
      <fieldset disabled={busy} className="stack">
        <legend className="eyebrow">Transfer</legend>
        <Picker
          label="Character to borrow from"
          items={characters}
          value={from.character}
          onPick={(character) => setFrom({ ...from, character })}
        />
        <Picker
          label="Model to borrow from"
          items={models}
          value={from.model}
          onPick={(model) => setFrom({ ...from, model })}
        />
        <button
          disabled={from.character === pair.character && from.model === pair.model}
          onClick={() => void borrowTuning(pair, from)}
        >
          Use that tuning here
        </button>
      </fieldset>
    </details>
  );
}
