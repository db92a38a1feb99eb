import { useState, type ReactElement } from 'react';
import { setPortrait } from '../characters/actions';
import { Portrait } from '../characters/Portrait';
import { useCharacters } from '../characters/store';
import { useModels } from '../models/store';
import { Field } from '../ui/Field';
import { FileButton } from '../ui/FileButton';
import { useCall } from '../ui/use-call';
import { Greetings } from './Greetings';
import { LoreEditor } from './LoreEditor';
import { PromptPanel } from './PromptPanel';
import { asList, edit, useEditor, type Draft } from './store';

type TextField =
  | 'description'
  | 'personality'
  | 'scenario'
  | 'mes_example'
  | 'first_mes'
  | 'system_prompt'
  | 'post_history_instructions'
  | 'creator_notes';

function Form({ id, draft }: { id: string; draft: Draft }): ReactElement {
  const data = { ...draft.saved, ...draft.unsaved };
  const summary = useCharacters(({ list }) => list?.find((one) => one.id === id));
  const model = useModels((state) => state.selectedId);
  const [message, setMessage] = useState('Hello.');
  const prompt = useCall('characters.prompt', { character: id, model, message }, draft.saved, 200);

  const long = (field: TextField, label: string, placeholder?: string): ReactElement => {
    const tokens = prompt.value?.tokens?.fields[field];
    const note = tokens ? `${tokens.toLocaleString()} tokens` : undefined;
    return (
      <Field
        type="long"
        {...{ label, placeholder, note }}
        value={data[field] ?? ''}
        onChange={(text) => edit(id, { [field]: text })}
      />
    );
  };
  const short = (
    field: 'nickname' | 'creator' | 'character_version',
    label: string,
    placeholder?: string,
  ): ReactElement => (
    <Field
      {...{ label, placeholder }}
      value={String(data[field] ?? '')}
      onChange={(text) => edit(id, { [field]: text })}
    />
  );

  return (
    <div className="stage">
      <div className="editor">
        <div className="identity">
          <FileButton
            className="quiet"
            accept=".png,.jpg,.jpeg,.webp,.gif"
            multiple={false}
            onFiles={([file]) => file && setPortrait(id, file)}
          >
            {summary && <Portrait character={summary} size={88} />}
            <span className="small">{summary?.portrait ? 'Change…' : 'Add a picture…'}</span>
          </FileButton>
          <div className="stack">
            <div className="pair">
              <Field label="Name" value={data.name} onChange={(name) => name.trim() && edit(id, { name })} />
              {short('nickname', 'Nickname', 'Stands in for {{char}}')}
            </div>
            <Field
              label="Tags"
              placeholder="Separated by commas"
              value={data.tags?.join(', ') ?? ''}
              onChange={(text) => edit(id, { tags: asList(text, ',') })}
            />
          </div>
        </div>
        {long(
          'description',
          'Description',
          'Who they are, in plain facts: age, trade, family, home, what they can and cannot do.',
        )}
        {long('personality', 'Personality', 'Gruff, loyal, bad at lying.')}
        {long('scenario', 'Scene', 'Where the player meets them.')}
        {long('mes_example', 'Example talk', '{{user}}: Busy day?\n{{char}}: Busy enough.')}
        <LoreEditor id={id} book={data.character_book ?? {}} />
        <details>
          <summary>Greetings</summary>
          {long('first_mes', 'First message')}
          <Greetings
            noun="alternative greeting"
            texts={data.alternate_greetings}
            onChange={(texts) => edit(id, { alternate_greetings: texts })}
          />
          <Greetings
            noun="group greeting"
            texts={data.group_only_greetings}
            onChange={(texts) => edit(id, { group_only_greetings: texts })}
          />
        </details>
        <details>
          <summary>Instructions to the model</summary>
          {long(
            'system_prompt',
            'System prompt',
            'Replaces the first line of the prompt. {{original}} brings that line back.',
          )}
          {long('post_history_instructions', 'Reminder', 'Said just before each of the player’s messages.')}
        </details>
        <details>
          <summary>About this card</summary>
          <div className="pair">
            {short('creator', 'Creator')}
            {short('character_version', 'Version')}
          </div>
          {long('creator_notes', 'Notes', 'For other authors. The model never sees them.')}
        </details>
      </div>
      <PromptPanel id={id} draft={draft} prompt={prompt} message={message} onMessage={setMessage} />
    </div>
  );
}

export function Editor({ id }: { id: string }): ReactElement | null {
  const draft = useEditor((drafts) => drafts[id]);
  return draft ? <Form id={id} draft={draft} /> : null;
}
