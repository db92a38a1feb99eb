import type { ReactElement } from 'react';
import type { RunSummary } from '../../src-main/contract/evaluations';
import { Menu } from '../ui/Menu';
import { deleteRun, exportRun } from './actions';
import { pickRuns, useScores, views } from './store';

const when = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' });

const option = ({ id, madeAt, model, queries }: RunSummary): ReactElement => (
  <option key={id} value={id}>
    {when.format(new Date(madeAt))} · {queries} queries · {model.name}
  </option>
);

export function RunBar({ character }: { character: string }): ReactElement {
  const { runs, run, other, view } = useScores();
  return (
    <div className="toolbar run-bar inline">
      <div className="tabs" role="group" aria-label="View">
        {views.map((one) => (
          <button
            key={one}
            aria-current={one === view}
            onClick={() => useScores.setState({ view: one, cell: undefined })}
          >
            {one}
          </button>
        ))}
      </div>
      {run && view !== 'Research' && (
        <>
          <select aria-label="Run" value={run.id} onChange={({ target }) => pickRuns({ run: target.value })}>
            {runs.map(option)}
          </select>
          {runs.length > 1 && (
            <select
              aria-label="Compare with"
              value={other?.id ?? ''}
              onChange={({ target }) => pickRuns({ other: target.value })}
            >
              <option value="">Compare with…</option>
              {runs.filter(({ id }) => id !== run.id).map(option)}
            </select>
          )}
          <Menu
            label="Report"
            items={[
              { name: 'Export as HTML', note: 'one page to share', run: () => exportRun(character, run.id, 'html') },
              { name: 'Export as CSV', note: 'a row per reply', run: () => exportRun(character, run.id, 'csv') },
              { name: 'Export as JSON', run: () => exportRun(character, run.id, 'json') },
              { name: 'Delete this run', note: 'your grades stay', run: () => deleteRun(character, run.id) },
            ]}
          />
        </>
      )}
    </div>
  );
}
