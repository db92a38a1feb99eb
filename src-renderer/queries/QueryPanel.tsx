import type { KeyboardEvent, ReactElement } from 'react';
import { longestMessage } from '../../src-main/contract/limits';
import type { Falsification, Query } from '../../src-main/contract/queries';
import { useBusy } from '../jobs/store';
import { Field } from '../ui/Field';
import { KindButtons } from '../ui/KindButtons';
import { kindLabels } from '../ui/kinds';
import { writeQueries } from './actions';
import { Evidence } from './Evidence';
import { tableId } from './QueryTable';
import { editQueries } from './store';

const ways: Record<Falsification, string> = {
  character: 'another person',
  object: 'another thing',
  location: 'another place',
  action: 'another action',
  addition: 'something added',
  knowledge: 'changed knowledge',
  antonym: 'the opposite',
};

/** Leaving a field saves it, so Enter and Escape only hand the keyboard back to the table. */
function backToTable(event: KeyboardEvent): void {
  const leaves =
    event.key === 'Escape' || (event.key === 'Enter' && !event.shiftKey && event.target instanceof HTMLTextAreaElement);
  if (!leaves || event.nativeEvent.isComposing) return;
  event.preventDefault();
  document.getElementById(tableId)?.focus();
}

export function QueryPanel({ character, query }: { character: string; query: Query | undefined }): ReactElement {
  const busy = useBusy();
  if (!query) return <p className="muted">A query that you pick shows here with its evidence.</p>;
  const { id, kind, question, response, evidence, before, review, written, split } = query;
  return (
    <section key={id} onKeyDown={backToTable}>
      {before && (
        <p className="muted small">
          After “{before.message}” and the reply “{before.reply}”
        </p>
      )}
      <Field
        type="long"
        label="The player says"
        maxLength={longestMessage}
        value={question}
        onDone={(text) => text.trim() && editQueries([{ id, question: text.trim() }])}
      />
      <KindButtons label="Kind" value={kind} onChange={(next) => editQueries([{ id, kind: next }])} />
      <p className="muted small">
        {kindLabels[kind].name}: {kindLabels[kind].meaning}
        {written?.way && ` (${ways[written.way]})`}.{' '}
        {split === 'train' ? 'Tuning learns from it.' : 'Held out, to measure tuning.'}
      </p>
      <Field
        type="long"
        label="A good reply"
        placeholder="Optional"
        value={response}
        onDone={(text) => editQueries([{ id, response: text }])}
      />
      <Evidence character={character} query={query} />
      <div className="pair">
        {(['accepted', 'rejected'] as const).map((verdict) => (
          <button
            key={verdict}
            aria-pressed={review === verdict}
            onClick={() => editQueries([{ id, review: review === verdict ? null : verdict }])}
          >
            {review === verdict
              ? { accepted: '✓ Accepted', rejected: '✕ Rejected' }[verdict]
              : { accepted: 'Accept', rejected: 'Reject' }[verdict]}
          </button>
        ))}
      </div>
      <button disabled={busy} onClick={() => void writeQueries(character, id)}>
        Write more like this
      </button>
      <details className="small">
        <summary>Edit the evidence</summary>
        <Field
          type="long"
          label="Words from the card or a source"
          value={evidence}
          onDone={(text) => editQueries([{ id, evidence: text.trim() }])}
        />
      </details>
    </section>
  );
}
