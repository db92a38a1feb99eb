import type { ReactElement } from 'react';
import { suggestedModels } from '../../src-main/contract/models';
import { useModels } from './store';

/** A model on this machine, or where to get one. */
export type ModelChoice = { id: string } | { source: string; typed?: boolean };

export const firstChoice = (id?: string): ModelChoice => (id ? { id } : { source: suggestedModels[0].source });

interface Props {
  choice: ModelChoice;
  disabled: boolean;
  onChoose: (choice: ModelChoice) => void;
}

export function ModelChoices({ choice, disabled, onChoose }: Props): ReactElement {
  const models = useModels((state) => state.list);
  const typed = 'source' in choice && choice.typed === true;
  const option = (value: ModelChoice, checked: boolean, name: string, note: string): ReactElement => (
    <label key={JSON.stringify(value)} className="choice">
      <input type="radio" name="model" checked={checked} onChange={() => onChoose(value)} />
      <span>{name}</span>
      <span className="muted">{note}</span>
    </label>
  );
  return (
    <fieldset className="choices" disabled={disabled}>
      <legend className="eyebrow">Model</legend>
      {models.map(({ id, name }) => option({ id }, 'id' in choice && choice.id === id, name, 'On this computer'))}
      {suggestedModels
        .filter(({ source }) => !models.some(({ sources }) => sources.includes(source)))
        .map(({ source, name, note, download }) =>
          option(
            { source },
            'source' in choice && !typed && choice.source === source,
            name,
            `${note} · ${download} download`,
          ),
        )}
      {option({ source: '', typed: true }, typed, 'Another model', 'From Hugging Face or your disk')}
      {typed && (
        <input
          type="text"
          aria-label="Where the model is"
          placeholder="owner/model, a web address, or the path of a GGUF or a folder"
          value={choice.source}
          onChange={({ target }) => onChoose({ source: target.value, typed: true })}
        />
      )}
    </fieldset>
  );
}
