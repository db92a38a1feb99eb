import { useDeferredValue, useMemo, useState, type ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { inUse, kinds, type Kind, type Query } from '../../src-main/contract/queries';
import { JobStatus } from '../jobs/JobStatus';
import { useBusy } from '../jobs/store';
import { select } from '../selection';
import { FileButton } from '../ui/FileButton';
import { KindButtons } from '../ui/KindButtons';
import { Menu } from '../ui/Menu';
import { useCall } from '../ui/use-call';
import { addQuery, exportQueries, importQueries, queryFiles } from './actions';
import { DroppedPanel } from './DroppedPanel';
import { QueryPanel } from './QueryPanel';
import { QueryTable } from './QueryTable';
import { useReviewKeys } from './review-keys';
import { SpotCheckPanel } from './SpotCheckPanel';
import { editQueries, undo, useQueries, type Panel } from './store';
import { WritePanel } from './WritePanel';

const reviews = { all: 'All', new: 'To review', accepted: 'Accepted', rejected: 'Rejected' };
const panels: Record<Panel, string> = { query: 'Review', write: 'Write', 'spot check': 'Check', dropped: 'Dropped' };

function Warnings({ character, queries }: { character: string; queries: Query[] }): ReactElement | null {
  const warnings = useCall('queries.warnings', { character }, queries, 600).value ?? [];
  if (warnings.length === 0) return null;
  return (
    <details className="banner warnings">
      <summary>
        {warnings[0]} {warnings.length > 1 && <strong>{warnings.length - 1} more</strong>}
      </summary>
      {warnings.slice(1).map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </details>
  );
}

/** When the cursor's row has left the filter, the next one that is shown takes its place. */
function placeOfCursor(queries: Query[], shown: Query[], cursor: string | undefined): number {
  let place = 0;
  for (const query of cursor ? queries : []) {
    if (query.id === cursor) break;
    if (query === shown[place]) place++;
  }
  return Math.min(place, shown.length - 1);
}

export function QueryScreen({
  character: { id, name },
}: {
  character: CallOutput<'characters.describe'>;
}): ReactElement | null {
  const { character, queries, cursor, panel, undoSteps } = useQueries();
  const busy = useBusy();
  const [typed, setTyped] = useState('');
  const [kind, setKind] = useState<Kind>();
  const [review, setReview] = useState<keyof typeof reviews>('all');
  const search = useDeferredValue(typed).trim();

  const counts = useMemo(() => {
    const tally = Object.fromEntries(kinds.map((one) => [one, 0])) as Record<Kind, number>;
    for (const query of queries) if (inUse(query)) tally[query.kind]++;
    return tally;
  }, [queries]);
  const shown = useMemo(() => {
    const wanted = search.toLowerCase();
    return queries.filter(
      (query) =>
        (!kind || query.kind === kind) &&
        (review === 'all' || (query.review ?? 'new') === review) &&
        (!wanted || query.question.toLowerCase().includes(wanted) || query.evidence.toLowerCase().includes(wanted)),
    );
  }, [queries, search, kind, review]);
  const unreviewed = useMemo(() => shown.filter((query) => !query.review), [shown]);
  const current = placeOfCursor(queries, shown, cursor);
  useReviewKeys(character === id ? shown : [], current);
  if (character !== id) return null;
  const hidden =
    shown.length === 0 && queries.some(({ question }) => question.toLowerCase().includes(search.toLowerCase()));

  return (
    <div className="stage">
      <section className="review" aria-label="Queries">
        <div className="toolbar inline">
          <input
            type="search"
            aria-label="Search or add a query"
            placeholder="Search, or type a new query"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <select aria-label="Show" value={review} onChange={({ target }) => setReview(target.value as typeof review)}>
            {Object.entries(reviews).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
          <FileButton accept={queryFiles} onFiles={(files) => importQueries(id, files)}>
            Import queries…
          </FileButton>
          <Menu
            label="Export"
            items={[
              { name: 'CSV', note: 'for a spreadsheet', run: () => exportQueries(id, { format: 'csv' }) },
              {
                name: 'CSV',
                note: 'with RoleRef’s kind names',
                run: () => exportQueries(id, { format: 'csv', kindNames: 'roleref' }),
              },
              { name: 'JSON', note: 'in RoleRef’s shape', run: () => exportQueries(id, { format: 'json' }) },
              { name: 'JSON Lines', run: () => exportQueries(id, { format: 'jsonl' }) },
            ]}
          />
        </div>
        {queries.length > 0 && (
          <div className="toolbar spread">
            <KindButtons
              label="Filter by kind"
              value={kind}
              counts={counts}
              onChange={(next) => setKind(next === kind ? undefined : next)}
            />
            <span className="inline small">
              <button className="quiet" disabled={undoSteps.length === 0} onClick={undo}>
                Undo
              </button>
              <button
                className="quiet"
                disabled={unreviewed.length === 0}
                onClick={() => editQueries(unreviewed.map((query) => ({ id: query.id, review: 'accepted' })))}
              >
                Accept {unreviewed.length.toLocaleString()} unreviewed
              </button>
            </span>
          </div>
        )}
        {queries.length > 0 && !busy && <Warnings character={id} queries={queries} />}
        {shown.length > 0 ? (
          <QueryTable queries={shown} current={current} />
        ) : (
          <div className="empty">
            <h3>
              {queries.length > 0
                ? hidden
                  ? 'Nothing under these filters'
                  : 'Nothing matches'
                : busy
                  ? 'The first queries are on their way'
                  : 'No queries yet'}
            </h3>
            {queries.length === 0 && (
              <p className="muted">
                Queries are things that a player might say: good questions, and ones that {name} should turn down. They
                sharpen the gate and show how well it works. A model can write them from the card, and from a book.
              </p>
            )}
            {search && !hidden && (
              <>
                <p>Add “{search}” as a query:</p>
                <KindButtons
                  label="Add as a query"
                  value={undefined}
                  onChange={(as) => (addQuery(id, search, as), setTyped(''), setKind(undefined), setReview('all'))}
                />
              </>
            )}
          </div>
        )}
        {queries.length > 0 && (
          <footer className="spread small muted">
            <span>
              <kbd>↑</kbd> <kbd>↓</kbd> move · <kbd>A</kbd> accept · <kbd>R</kbd> reject · <kbd>1</kbd>–<kbd>5</kbd>{' '}
              kind · <kbd>E</kbd> edit · <kbd>U</kbd> undo
            </span>
            <button onClick={() => void select({ tab: 'Chat' })}>Next: tune and chat →</button>
          </footer>
        )}
      </section>
      <aside className="panel" aria-label="Query tools">
        <nav className="tabs">
          {(Object.keys(panels) as Panel[]).map((one) => (
            <button key={one} aria-current={one === panel} onClick={() => useQueries.setState({ panel: one })}>
              {panels[one]}
            </button>
          ))}
        </nav>
        <JobStatus />
        {panel === 'query' && <QueryPanel character={id} query={shown[current]} />}
        {panel === 'write' && <WritePanel character={id} />}
        {panel === 'spot check' && <SpotCheckPanel character={id} />}
        {panel === 'dropped' && <DroppedPanel character={id} />}
      </aside>
    </div>
  );
}
