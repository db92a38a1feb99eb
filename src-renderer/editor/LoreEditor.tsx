import { useState, type ReactElement } from 'react';
import { eventOf, type CardEntry, type Lorebook } from '../../src-main/contract/cards';
import { fold } from '../../src-main/contract/lookup';
import { cardFiles, importCards } from '../characters/actions';
import { Check } from '../ui/Choice';
import { Field } from '../ui/Field';
import { FileButton } from '../ui/FileButton';
import { notify } from '../ui/notices';
import { LoreEntryForm } from './LoreEntryForm';
import { asNumber, editBook } from './store';

const pageSize = 30;
const blankEntry: CardEntry = {
  keys: [],
  content: '',
  enabled: true,
  insertion_order: 100,
  extensions: { vectorized: true },
};

function badgeOf(entry: CardEntry): string {
  const event = eventOf(entry);
  if (event) return `From ${event.title}`;
  return entry.constant ? 'Always' : (entry.keys?.join(', ') ?? '');
}

export function LoreEditor({ id, book }: { id: string; book: Lorebook }): ReactElement {
  const entries = book.entries ?? [];
  const [open, setOpen] = useState<number>();
  const [search, setSearch] = useState('');
  const [limit, setLimit] = useState(pageSize);
  const matches = ({ content, keys }: CardEntry): boolean =>
    !search || fold(`${content} ${keys?.join()}`).includes(fold(search));
  const found = [...entries.entries()].filter(([index, entry]) => index === open || matches(entry));
  const shown = found.filter(([index], place) => place < limit || index === open);

  const change = (index: number, changes: CardEntry): void =>
    editBook(id, (all) => ({ entries: all.with(index, { ...all[index], ...changes }) }));
  const remove = (index: number, entry: CardEntry): void => {
    setOpen(undefined);
    editBook(id, (all) => ({ entries: all.toSpliced(index, 1) }));
    notify('Removed the lore entry.', {
      undo: () => editBook(id, (all) => ({ entries: all.toSpliced(index, 0, entry) })),
    });
  };
  const setting = (field: 'scan_depth' | 'token_budget', label: string, placeholder: string): ReactElement => (
    <Field
      type="number"
      {...{ label, placeholder }}
      value={String(book[field] ?? '')}
      onChange={(text) => editBook(id, () => ({ [field]: asNumber(text) }))}
    />
  );

  return (
    <section className="stack" aria-label="Lore">
      <div className="spread">
        <h2>
          Lore <span className="muted">{entries.length || ''}</span>
        </h2>
        {entries.length > 8 && (
          <input
            type="search"
            aria-label="Search lore"
            placeholder="Search lore"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        )}
      </div>
      {entries.length === 0 && (
        <p className="muted">
          Events and facts that come to mind when the talk turns to them. Write some, or draw them from a book under
          Queries.
        </p>
      )}
      <ul className="lore">
        {shown.map(([index, entry]) => (
          <li key={index} className={entry.enabled === false ? 'off' : undefined}>
            <div className="inline">
              <input
                type="checkbox"
                aria-label={`Use lore entry ${index + 1}`}
                checked={entry.enabled !== false}
                onChange={({ target }) => change(index, { enabled: target.checked })}
              />
              <button aria-expanded={index === open} onClick={() => setOpen(index === open ? undefined : index)}>
                <span>{entry.name || entry.comment || entry.content?.slice(0, 200) || 'Empty entry'}</span>
                <span className="muted small">{badgeOf(entry)}</span>
              </button>
            </div>
            {index === open && (
              <LoreEntryForm
                id={id}
                entry={entry}
                onChange={(changes) => change(index, changes)}
                onRemove={() => remove(index, entry)}
              />
            )}
          </li>
        ))}
      </ul>
      <div className="inline">
        {found.length > shown.length && <button onClick={() => setLimit(limit * 4)}>Show more</button>}
        <button onClick={() => (setOpen(entries.length), editBook(id, (all) => ({ entries: [...all, blankEntry] })))}>
          Add an entry
        </button>
        <FileButton accept={cardFiles} onFiles={(files) => importCards(files, id)}>
          Add a lorebook…
        </FileButton>
      </div>
      {entries.length > 0 && (
        <details className="minor">
          <summary>Lorebook settings</summary>
          <div className="pair">
            <Field label="Lorebook name" value={book.name ?? ''} onChange={(name) => editBook(id, () => ({ name }))} />
            {setting('scan_depth', 'Messages scanned for keys', '2')}
            {setting('token_budget', 'Most tokens of lore a turn', '512')}
          </div>
          <Check
            label="One entry’s text can bring in another"
            value={book.recursive_scanning === true}
            onChange={(recursive_scanning) => editBook(id, () => ({ recursive_scanning }))}
          />
        </details>
      )}
    </section>
  );
}
