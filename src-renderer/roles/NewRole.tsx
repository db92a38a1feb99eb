import { useId, useState, type ReactElement } from 'react';
import { fold } from '../../src-main/contract/lookup';
import { Field } from '../ui/Field';
import { FileButton } from '../ui/FileButton';
import { buildRole, importRole } from './actions';
import { HelperChoice } from './HelperChoice';
import { useRoles } from './store';

export function NewRole({ model }: { model: string }): ReactElement {
  const { suggestions, roles } = useRoles();
  const [role, setRole] = useState('');
  const [description, setDescription] = useState('');
  const id = useId();
  const clear = (done: boolean): void => void (done && (setRole(''), setDescription('')));
  const exists = roles.some(({ name }) => fold(name) === fold(role));
  const isNew = role.trim() !== '' && !exists;
  const build = (prompts?: File): void => void (isNew && buildRole({ role, model, description }, prompts).then(clear));
  return (
    <section>
      <h2>Add an occupation</h2>
      <input
        type="text"
        aria-label="Occupation"
        placeholder="Such as blacksmith"
        maxLength={80}
        list={id}
        value={role}
        onChange={({ target }) => setRole(target.value)}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && build()}
      />
      <datalist id={id}>
        {suggestions.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Field
        label="What they do"
        note="Optional"
        maxLength={500}
        placeholder="For a trade of your own invention"
        value={description}
        onChange={setDescription}
      />
      {exists && (
        <p className="muted small">
          You have that role already. Choose it from the list, or give this one another name.
        </p>
      )}
      <button className="primary" disabled={!isNew} onClick={() => build()}>
        Make the role vector
      </button>
      <details>
        <summary className="small">Other ways to make it</summary>
        <HelperChoice
          own="This model"
          label="Who writes its prompts"
          job="writer"
          sends="The occupation and your description"
        />
        <fieldset className="stack" disabled={!isNew}>
          <FileButton accept=".json,.jsonl,.csv,.tsv,.txt" multiple={false} onFiles={([file]) => file && build(file)}>
            From a file of prompts…
          </FileButton>
          <FileButton
            accept=".gguf"
            multiple={false}
            onFiles={([file]) => file && importRole({ role, model }, file).then(clear)}
          >
            From a control vector…
          </FileButton>
        </fieldset>
      </details>
    </section>
  );
}
