import type { ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { longestMessage } from '../../src-main/contract/limits';
import { select } from '../selection';
import { Field } from '../ui/Field';
import { edit, settleClash, type Draft } from './store';

interface Props {
  id: string;
  draft: Draft;
  prompt: { value?: CallOutput<'characters.prompt'>; failure?: string };
  message: string;
  onMessage: (message: string) => void;
}

function SaveStatus({ id, draft: { unsaved, theirs, failure } }: Pick<Props, 'id' | 'draft'>): ReactElement {
  if (!theirs && !failure) {
    return (
      <div className="spread">
        <span className="muted small" role="status">
          {Object.keys(unsaved).length > 0 ? 'Saving…' : 'All changes saved'}
        </span>
        <button onClick={() => void select({ tab: 'Queries' })}>Next: queries →</button>
      </div>
    );
  }
  return (
    <div className="banner stack" role="alert">
      Not saved. {theirs ? 'What you are editing has also been changed outside this editor.' : failure}
      <div className="inline">
        {theirs ? (
          <>
            <button onClick={() => settleClash(id, 'theirs')}>Take that change</button>
            <button onClick={() => settleClash(id, 'mine')}>Keep mine</button>
          </>
        ) : (
          <button onClick={() => edit(id, {})}>Try again</button>
        )}
      </div>
    </div>
  );
}

function Budget({ used, limit }: { used: number; limit: number }): ReactElement {
  return (
    <>
      <div className="spread">
        <progress aria-label="Share of the context" value={used} max={limit} />
        <span className="small">
          {used.toLocaleString()} of {limit.toLocaleString()} tokens
        </span>
      </div>
      {used > limit / 2 && (
        <p className="failure small">
          {used >= limit ? 'This does not fit the model.' : 'This leaves little room for talk.'} Shorten it, or move
          details into lore.
        </p>
      )}
    </>
  );
}

export function PromptPanel({ id, draft, prompt: { value, failure }, message, onMessage }: Props): ReactElement {
  return (
    <aside className="panel" aria-label="Prompt">
      <SaveStatus id={id} draft={draft} />
      <section>
        <h2>What the model reads</h2>
        {value?.tokens && <Budget {...value.tokens} />}
        {value && !value.tokens && (
          <p className="muted small">Once you have a model, this shows its exact layout and counts tokens.</p>
        )}
        <Field
          label="If the player says"
          note="Try a lore key"
          value={message}
          maxLength={longestMessage}
          onChange={onMessage}
        />
        {failure ? (
          <p className="failure">{failure}</p>
        ) : (
          <pre className="prompt">{value?.text ?? 'Loading the model…'}</pre>
        )}
      </section>
    </aside>
  );
}
