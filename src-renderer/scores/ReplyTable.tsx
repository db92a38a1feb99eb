import { useState, type CSSProperties, type KeyboardEvent, type ReactElement } from 'react';
import { promptingArm, tunedArm, type RunView } from '../../src-main/contract/evaluations';
import type { Kind } from '../../src-main/contract/queries';
import { describeUngraded } from '../../src-main/contract/rubric';
import { isRefusal, type Outcome } from '../../src-main/contract/scores';
import { KindButtons } from '../ui/KindButtons';
import { kindLabels } from '../ui/kinds';
import { Rows } from '../ui/Rows';
import { useScores } from './store';

export interface Column {
  name: string;
  title: string;
  outcomes: (Outcome | undefined)[];
}

export const gridId = 'reply-table';
const filters = { all: 'All replies', failures: 'Tuned failures', differences: 'Differences' };
const moves: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
/** In the average of a reply. */
const [poor, wideGap] = [1, 0.5];

const wrongCall = (one: Outcome): boolean =>
  one.grades.refusal !== undefined && isRefusal(one) === (one.kind === 'answerable');
const fails = (one: Outcome): boolean => !one.reply.grades || wrongCall(one) || (one.mean ?? poor) < poor;

function differ(cells: Outcome[]): boolean {
  const means = cells.flatMap(({ mean }) => mean ?? []);
  return (
    new Set(cells.filter(({ grades }) => grades.refusal !== undefined).map(isRefusal)).size > 1 ||
    Math.max(...means) - Math.min(...means) >= wideGap
  );
}

function describe(one: Outcome): string {
  if (one.grades.refusal === undefined) return one.reply.grades ? '' : 'Not judged';
  if (one.kind === 'answerable') return isRefusal(one) ? 'Refused' : 'Answered';
  return isRefusal(one) ? 'Turned it down' : 'Let it pass';
}

export function ReplyTable({ run, columns: all }: { run: RunView; columns: Column[] }): ReactElement {
  const cell = useScores((state) => state.cell);
  const [filter, setFilter] = useState<keyof typeof filters>('all');
  const [kind, setKind] = useState<Kind>();
  const [hidden, setHidden] = useState(() =>
    run.arms.map(({ name }) => name).filter((name) => name !== promptingArm && name !== tunedArm),
  );
  const columns = all.filter(({ name }) => !hidden.includes(name));
  const tuned = all.find(({ name }) => name === tunedArm)!.outcomes;
  const wanted = {
    all: () => true,
    failures: (at: number) => fails(tuned[at]!),
    differences: (at: number) => differ(columns.flatMap(({ outcomes }) => outcomes[at] ?? [])),
  };
  // The open row stays, or it would vanish under the hand that grades it.
  const rows = run.queries
    .map(({ id }, at) => ({ id, at }))
    .filter(({ at }) => at === cell?.at || ((!kind || run.queries[at]!.kind === kind) && wanted[filter](at)));
  const current = rows.findIndex(({ at }) => at === cell?.at);

  function move(event: KeyboardEvent): void {
    if (event.key === 'Escape') useScores.setState({ cell: undefined });
    const [down, across] = moves[event.key] ?? [];
    if (down === undefined || across === undefined) return;
    event.preventDefault();
    const column =
      columns[columns.findIndex(({ name }) => name === cell?.arm) + across] ??
      columns.find(({ name }) => name === cell?.arm) ??
      columns.at(-1);
    const row = rows[Math.max(0, current + down)];
    if (row && column) useScores.setState({ cell: { arm: column.name, at: row.at } });
  }

  return (
    <div className="replies" style={{ '--columns': columns.length } as CSSProperties}>
      <div className="toolbar inline">
        <select
          aria-label="Show"
          value={filter}
          onChange={({ target }) => (setFilter(target.value as typeof filter), useScores.setState({ cell: undefined }))}
        >
          {Object.entries(filters).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
        <KindButtons
          label="Only this kind"
          value={kind}
          onChange={(next) => (setKind(next === kind ? undefined : next), useScores.setState({ cell: undefined }))}
        />
      </div>
      <div className="toolbar kinds" role="group" aria-label="Arms shown">
        <span className="muted small">Columns</span>
        {all.map(({ name, title }) => (
          <button
            key={name}
            aria-pressed={!hidden.includes(name)}
            onClick={() => setHidden(hidden.includes(name) ? hidden.filter((one) => one !== name) : [...hidden, name])}
          >
            {title}
          </button>
        ))}
      </div>
      <div className="reply-row eyebrow" aria-hidden>
        <span>Query</span>
        {columns.map(({ name, title }) => (
          <span key={name}>{title}</span>
        ))}
      </div>
      {rows.length === 0 && <p className="empty muted">No reply fits this filter. {describeUngraded(run.exam)}</p>}
      <Rows
        id={gridId}
        role="grid"
        aria-label="Replies"
        aria-rowcount={rows.length}
        aria-activedescendant={cell && `reply-${cell.at}-${columns.findIndex(({ name }) => name === cell.arm)}`}
        tabIndex={0}
        onKeyDown={move}
        items={rows}
        height={104}
        current={current}
      >
        {({ at }, index) => (
          <div role="row" aria-rowindex={index + 1} className="reply-row">
            <div role="rowheader">
              <span className="muted small">{kindLabels[run.queries[at]!.kind].name}</span>
              <p>{run.queries[at]!.question}</p>
            </div>
            {columns.map(({ name, title, outcomes }, column) => {
              const one = outcomes[at];
              return (
                <div
                  key={name}
                  id={`reply-${at}-${column}`}
                  role="gridcell"
                  aria-description={title}
                  aria-selected={cell?.at === at && cell.arm === name}
                  onClick={() => useScores.setState({ cell: { arm: name, at } })}
                >
                  {one && (
                    <span className={`spread small ${fails(one) ? 'failure' : 'good'}`}>
                      {describe(one)} <strong>{one.mean?.toFixed(1)}</strong>
                    </span>
                  )}
                  <p className={one ? '' : 'muted'}>{one?.reply.text ?? 'Not in that run'}</p>
                </div>
              );
            })}
          </div>
        )}
      </Rows>
    </div>
  );
}
