import type { ReactElement } from 'react';
import { inUse } from '../../src-main/contract/queries';
import { defaultPassageCount, defaultQueryCount, type Era } from '../../src-main/contract/writing';
import { useBusy } from '../jobs/store';
import { firstChoice, ModelChoices } from '../models/ModelChoices';
import { useServerNamed } from '../models/server';
import { ServerFields } from '../models/ServerFields';
import { useModels } from '../models/store';
import { Check, Choice } from '../ui/Choice';
import { Field } from '../ui/Field';
import { FileButton } from '../ui/FileButton';
import { changeOrder, sourceFiles, useWriter, writeQueries } from './actions';
import { useQueries } from './store';

const eraNames: Record<Era | 'guess', string> = {
  guess: 'Tell from the card',
  old: 'Before railways, or fantasy',
  industrial: 'Railways to radio',
  modern: 'The present day',
  future: 'The future',
};

export function WritePanel({ character }: { character: string }): ReactElement {
  const queries = useQueries((state) => state.queries);
  const modelId = useModels((state) => state.selectedId);
  const { choice = firstChoice(modelId), useServer, orders } = useWriter();
  const serverNamed = useServerNamed();
  const busy = useBusy();
  const written = queries.filter((query) => query.written && inUse(query)).length;
  const next = (Math.round(written / defaultQueryCount) + 1) * defaultQueryCount;
  const { source, count = next, passages = defaultPassageCount, era, notes } = orders[character] ?? {};
  const ready = count > written && (useServer ? serverNamed : 'id' in choice || choice.source.trim());

  if (busy)
    return (
      <p className="muted small">
        You can review while it works. Stopping loses nothing: it carries on from the same place next time.
      </p>
    );
  return (
    <section>
      {notes?.map((note) => (
        <p key={note} className="banner">
          {note}
        </p>
      ))}
      <Field
        type="number"
        label="Queries to have in all"
        note={written > 0 ? `${written} written so far` : undefined}
        value={String(count)}
        onChange={(text) => changeOrder(character, { count: Math.round(Number(text)) })}
      />
      <div className="field">
        <h3 className="small">A book or notes, if you have any</h3>
        <div className="inline">
          <FileButton
            accept={sourceFiles}
            multiple={false}
            onFiles={([file]) => changeOrder(character, { source: file })}
          >
            {source ? 'Change…' : 'Choose a source…'}
          </FileButton>
          <span className="file-name muted small">{source?.name ?? '.txt, .md or .epub'}</span>
          {source && (
            <button className="quiet" onClick={() => changeOrder(character, { source: undefined })}>
              Remove
            </button>
          )}
        </div>
      </div>
      {source && (
        <>
          <Choice
            label="How much to read"
            value={String(passages)}
            options={{
              [defaultPassageCount]: `${defaultPassageCount} passages from all through it`,
              [defaultPassageCount * 4]: `${defaultPassageCount * 4} passages`,
              all: 'All of it (slow without a GPU)',
            }}
            onChange={(value) => changeOrder(character, { passages: value === 'all' ? value : Number(value) })}
          />
          <p className="muted small">Its events join the lore, where you can correct them or switch them off.</p>
        </>
      )}
      <Choice
        label="When the character lives"
        value={era ?? 'guess'}
        options={eraNames}
        onChange={(value) => changeOrder(character, { era: value === 'guess' ? undefined : value })}
      />
      {!useServer && (
        <ModelChoices choice={choice} disabled={false} onChoose={(next) => useWriter.setState({ choice: next })} />
      )}
      <Check
        label="Use an OpenAI-compatible server instead"
        value={useServer}
        onChange={(value) => useWriter.setState({ useServer: value })}
      />
      {useServer && <ServerFields sends="The card, and the passages that are read," />}
      <button
        className="primary"
        disabled={!ready}
        onClick={() => (changeOrder(character, { count }), void writeQueries(character))}
      >
        {useServer || 'id' in choice ? 'Write queries' : 'Get the model and write'}
      </button>
    </section>
  );
}
