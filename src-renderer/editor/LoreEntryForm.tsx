import type { ReactElement } from 'react';
import { eventOf, type CardEntry, type StoryEvent } from '../../src-main/contract/cards';
import { Check, Choice } from '../ui/Choice';
import { ExcerptView } from '../ui/ExcerptView';
import { Field } from '../ui/Field';
import { useCall } from '../ui/use-call';
import { asList, asNumber } from './store';

interface Props {
  id: string;
  entry: CardEntry;
  onChange: (changes: CardEntry) => void;
  onRemove: () => void;
}

function EventSource({ id, event: { place, present } }: { id: string; event: StoryEvent }): ReactElement {
  const { value } = useCall('sources.excerpt', { character: id, place });
  return (
    <>
      {present.length > 0 && <p className="muted small">Present: {present.join(', ')}</p>}
      {value && <ExcerptView excerpt={value} marked={false} />}
    </>
  );
}

export function LoreEntryForm({ id, entry, onChange, onRemove }: Props): ReactElement {
  const event = eventOf(entry);
  const number = (field: 'insertion_order' | 'priority', label: string): ReactElement => (
    <Field
      type="number"
      label={label}
      value={String(entry[field] ?? '')}
      onChange={(text) => onChange({ [field]: asNumber(text) })}
    />
  );
  return (
    <div className="entry">
      <Field
        type="long"
        label="What they know"
        value={entry.content ?? ''}
        onChange={(content) => onChange({ content })}
      />
      <div className="pair">
        <Field
          type="long"
          label="Keys"
          note="One on each line"
          value={entry.keys?.join('\n') ?? ''}
          onChange={(text) => onChange({ keys: asList(text, '\n') })}
        />
        <Choice
          label="Comes to mind"
          value={entry.constant ? 'always' : entry.extensions?.vectorized === true ? 'subject' : 'key'}
          options={{ subject: 'On a key, or on its subject', key: 'Only on a key', always: 'Always' }}
          onChange={(mode) =>
            onChange({
              constant: mode === 'always',
              extensions: { ...entry.extensions, vectorized: mode === 'subject' },
            })
          }
        />
      </div>
      {event && <EventSource id={id} event={event} />}
      <details className="minor">
        <summary>More settings</summary>
        <div className="pair">
          <Field
            label="Title"
            value={entry.name || entry.comment || ''}
            onChange={(text) => onChange(entry.name ? { name: text } : { comment: text })}
          />
          <Field
            type="long"
            label="Second keys"
            value={entry.secondary_keys?.join('\n') ?? ''}
            onChange={(text) => onChange({ secondary_keys: asList(text, '\n'), selective: text.trim() !== '' })}
          />
        </div>
        <div className="pair">
          {number('insertion_order', 'Order')}
          {number('priority', 'Priority')}
          <Choice
            label="Position"
            value={entry.position === 'before_char' ? 'before_char' : 'after_char'}
            options={{ before_char: 'Early', after_char: 'Late' }}
            onChange={(position) => onChange({ position })}
          />
        </div>
        <Check
          label="Needs a second key too"
          value={entry.selective === true}
          onChange={(selective) => onChange({ selective })}
        />
        <Check
          label="Letter case matters"
          value={entry.case_sensitive === true}
          onChange={(case_sensitive) => onChange({ case_sensitive })}
        />
        <Check
          label="Keys are regular expressions"
          value={entry.use_regex === true}
          onChange={(use_regex) => onChange({ use_regex })}
        />
      </details>
      <div>
        <button onClick={onRemove}>Remove this entry</button>
      </div>
    </div>
  );
}
