import { useEffect, type KeyboardEvent, type ReactElement } from 'react';
import { kinds, type Query } from '../../src-main/contract/queries';
import { kindLabels } from '../ui/kinds';
import { Rows } from '../ui/Rows';
import { editQueries, undo, useQueries } from './store';

export const tableId = 'query-table';
const pageStep = 15;

export function QueryTable({ queries, current }: { queries: Query[]; current: number }): ReactElement {
  // Ready for the keyboard, unless the author is typing somewhere.
  useEffect(
    () => void (document.activeElement?.matches('input, textarea') || document.getElementById(tableId)?.focus()),
    [],
  );

  const { id, review } = queries[current]!;
  const moveTo = (index: number): void =>
    useQueries.setState({ cursor: queries[Math.max(0, Math.min(queries.length - 1, index))]!.id, panel: 'query' });
  const judge = (verdict: Query['review']): void => {
    if (review !== verdict) editQueries([{ id, review: verdict }]);
    moveTo(current + 1);
  };
  const actions: Record<string, () => void> = {
    arrowdown: () => moveTo(current + 1),
    arrowup: () => moveTo(current - 1),
    pagedown: () => moveTo(current + pageStep),
    pageup: () => moveTo(current - pageStep),
    home: () => moveTo(0),
    end: () => moveTo(Infinity),
    a: () => judge('accepted'),
    r: () => judge('rejected'),
    u: undo,
    e: () => (
      moveTo(current),
      requestAnimationFrame(() => document.querySelector<HTMLElement>('.panel textarea')?.focus())
    ),
    ...Object.fromEntries(kinds.map((kind, n) => [n + 1, () => (moveTo(current), editQueries([{ id, kind }]))])),
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const key = event.key.toLowerCase();
    const chord = event.ctrlKey || event.metaKey || event.altKey;
    const action = chord ? key === 'z' && !event.shiftKey && undo : actions[key === 'enter' ? 'e' : key];
    if (!action) return;
    event.preventDefault();
    action();
  };

  return (
    <Rows
      id={tableId}
      role="listbox"
      aria-label="Queries"
      aria-activedescendant={`query-${id}`}
      tabIndex={0}
      items={queries}
      height={36}
      current={current}
      onKeyDown={onKeyDown}
    >
      {(query, index) => (
        <div
          id={`query-${query.id}`}
          role="option"
          aria-selected={index === current}
          aria-posinset={index + 1}
          aria-setsize={queries.length}
          className={`query ${query.review ?? ''}`}
          onClick={() => moveTo(index)}
        >
          <span className={query.kind === 'answerable' ? 'good small' : 'conflict small'}>
            {kindLabels[query.kind].name}
          </span>
          <span className="question">{query.question}</span>
          <span className="muted small">{query.review}</span>
        </div>
      )}
    </Rows>
  );
}
