import { useState, type ReactElement } from 'react';
import { inUse } from '../../src-main/contract/queries';
import { defaultPassageCount, defaultQueryCount, type Era } from '../../src-main/contract/writing';
import { useBusy } from '../jobs/store';
import { firstChoice, ModelChoices } from '../models/ModelChoices';
import { useModels } from '../models/store';
import { Check, Choice } from '../ui/Choice';
import { Field } from '../ui/Field';
import { FileButton } from '../ui/FileButton';
import { sourceFiles, useWriter, writeQueries } from './actions';
import { useQueries } from './store';

const eraNames: Record<Era | 'guess', string> = {
  guess: 'Tell from the card',
  old: 'Before railways, or fantasy',
  industrial: 'Railways to radio',
  modern: 'The present day',
  future: 'The future',
};

function Server(): ReactElement {
  const { url, serverModel, key } = useWriter();
  return (
    <>
      {/* A key is for one server, so a new address starts without it. */}
      <Field
        label="Address"
        placeholder="http://localhost:8080/v1"
        value={url}
        onChange={(text) => useWriter.setState({ url: text, key: '' })}
      />
      <Field label="Its model" value={serverModel} onChange={(text) => useWriter.setState({ serverModel: text })} />
      <Field
        type="password"
        label="Key"
        note="Optional, and never saved"
        value={key}
        onChange={(text) => useWriter.setState({ key: text })}
      />
      <p className="muted small">The card, and the passages that are read, are sent to that server.</p>
    </>
  );
}

export function WritePanel({ character }: { character: string }): ReactElement {
  const { queries, source } = useQueries();
  const modelId = useModels((state) => state.selectedId);
  const { choice = firstChoice(modelId), useServer, url, serverModel, notes } = useWriter();
  const busy = useBusy();
  const written = queries.filter((query) => query.written && inUse(query)).length;
  const [count, setCount] = useState(String((Math.floor(written / defaultQueryCount) + 1) * defaultQueryCount));
  const [passages, setPassages] = useState<'some' | 'many' | 'all'>('some');
  const [era, setEra] = useState<keyof typeof eraNames>('guess');
  const ready =
    Number(count) > written && (useServer ? url.trim() && serverModel.trim() : 'id' in choice || choice.source.trim());
  const wish = {
    count: Math.round(Number(count)),
    era: era === 'guess' ? undefined : era,
    passages: ({ some: defaultPassageCount, many: defaultPassageCount * 4, all: 'all' } as const)[passages],
  };

  if (busy)
    return (
      <p className="muted small">
        You can review while it works. Stopping loses nothing: it carries on from the same place next time.
      </p>
    );
  return (
    <section>
      {notes[character]?.map((note) => (
        <p key={note} className="banner">
          {note}
        </p>
      ))}
      <Field
        type="number"
        label="Queries to have in all"
        note={written > 0 ? `${written} written so far` : undefined}
        value={count}
        onChange={setCount}
      />
      <div className="field">
        <h3 className="small">A book or notes, if you have any</h3>
        <div className="inline">
          <FileButton accept={sourceFiles} multiple={false} onFiles={([file]) => useQueries.setState({ source: file })}>
            {source ? 'Change…' : 'Choose a source…'}
          </FileButton>
          <span className="file-name muted small">{source?.name ?? '.txt, .md or .epub'}</span>
          {source && (
            <button className="quiet" onClick={() => useQueries.setState({ source: undefined })}>
              Remove
            </button>
          )}
        </div>
      </div>
      {source && (
        <>
          <Choice
            label="How much to read"
            value={passages}
            options={{
              some: `${defaultPassageCount} passages from all through it`,
              many: `${defaultPassageCount * 4} passages`,
              all: 'All of it (slow without a GPU)',
            }}
            onChange={setPassages}
          />
          <p className="muted small">Its events join the lore, where you can correct them or switch them off.</p>
        </>
      )}
      <Choice label="When the character lives" value={era} options={eraNames} onChange={setEra} />
      {!useServer && (
        <ModelChoices choice={choice} disabled={false} onChoose={(next) => useWriter.setState({ choice: next })} />
      )}
      <Check
        label="Use an OpenAI-compatible server instead"
        value={useServer}
        onChange={(value) => useWriter.setState({ useServer: value })}
      />
      {useServer && <Server />}
      <button className="primary" disabled={!ready} onClick={() => void writeQueries(character, wish, source)}>
        {useServer || 'id' in choice ? 'Write queries' : 'Get the model and write'}
      </button>
    </section>
  );
}
