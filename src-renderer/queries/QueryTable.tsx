import { useEffect, type ReactElement } from 'react';
import type { Query } from '../../src-main/contract/queries';
import { kindLabels } from '../ui/kinds';
import { Rows } from '../ui/Rows';
import { useQueries } from './store';

export const tableId = 'query-table';

export function QueryTable({ queries, current }: { queries: Query[]; current: number }): ReactElement {
  // Ready for the keyboard, unless the author is typing somewhere.
  useEffect(
    () => void (document.activeElement?.matches('input, textarea') || document.getElementById(tableId)?.focus()),
    [],
  );

  return (
    <Rows
      id={tableId}
      role="listbox"
      aria-label="Queries"
      aria-activedescendant={`query-${queries[current]!.id}`}
      tabIndex={0}
      items={queries}
      height={36}
      current={current}
    >
      {(query, index) => (
        <div
          id={`query-${query.id}`}
          role="option"
          aria-selected={index === current}
          aria-posinset={index + 1}
          aria-setsize={queries.length}
          className={`query ${query.review ?? ''}`}
          onClick={() => useQueries.setState({ cursor: query.id, panel: 'query' })}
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
