import { useMemo, useState, type ReactElement, type ReactNode } from 'react';
import { compareRuns } from '../../src-main/contract/comparison';
import { tunedArm, type RunView } from '../../src-main/contract/evaluations';
import { tunedIn } from '../../src-main/contract/score-tables';
import { findArm } from '../../src-main/contract/scores';
import { JobStatus } from '../jobs/JobStatus';
import { useModels } from '../models/store';
import { scoreRange } from '../tuning/score-range';
import { adjust, useTuning } from '../tuning/store';
import { ThresholdSlider } from '../tuning/ThresholdSlider';
import { Figure } from '../ui/Figure';
import { Overview } from './Overview';
import { ReplyPanel } from './ReplyPanel';
import { ReplyTable } from './ReplyTable';
import { RunBar } from './RunBar';
import { useScores } from './store';
import { useResults } from './use-results';

const otherRun = { name: 'other run', title: 'Tuned, other run' };

/** `plan` is the form for the next run. */
export function RunScreen({
  character,
  run,
  plan,
}: {
  character: string;
  run: RunView;
  plan: ReactNode;
}): ReactElement {
  const { view, cell, other, threshold: tried } = useScores();
  const live = useTuning(({ tuning }) => (tuning?.id === run.tuning ? tuning : undefined));
  const { gate } = findArm(run, tunedArm);
  const threshold = live?.threshold ?? tried ?? gate!.threshold;
  const range = useMemo(() => scoreRange({ scores: gate!.checks, goodScores: [gate!.threshold] }), [gate]);
  const results = useResults(run, threshold);
  const { conflicts, good } = tunedIn(results);
  const compare = useMemo(() => other && compareRuns(run, other), [run, other]);
  const comparison = compare?.(tunedIn(results), threshold);
  const [first] = useState(threshold);
  const modelId = useModels((state) => state.selectedId);
  const move = (moved: number): void =>
    live ? adjust({ character, model: run.model.id }, { threshold: moved }) : useScores.setState({ threshold: moved });
  const columns = [...results, ...(comparison ? [{ ...otherRun, outcomes: comparison.outcomes }] : [])];
  const column = columns.find(({ name }) => name === cell?.arm);
  const outcome = cell && column?.outcomes[cell.at];
  const source = (cell?.arm === otherRun.name && other) || run;

  return (
    <div className="stage">
      <section className="review" aria-label="Scores">
        <RunBar character={character} />
        {view === 'Overview' ? (
          <Overview run={run} results={results} comparison={comparison} />
        ) : (
          <ReplyTable run={run} columns={columns} />
        )}
      </section>
      <aside className="panel">
        <JobStatus />
        {outcome && column ? (
          <ReplyPanel
            character={character}
            run={source}
            title={column.title}
            profile={findArm(source, source === run ? column.name : tunedArm).profile}
            query={run.queries[cell.at]!}
            outcome={outcome}
          />
        ) : (
          <>
            {run.model.id !== modelId && (
              <p className="banner">These scores are for {run.model.name}, not for the model chosen above.</p>
            )}
            {run.stale && (
              <p className="banner">The character, its queries or its tuning have changed since this run.</p>
            )}
            <section>
              <div className="spread">
                <h2>Threshold</h2>
                <span className="muted">
                  {threshold !== first && (
                    <button className="quiet small" onClick={() => move(first)}>
                      Put back to {first.toFixed(2)}
                    </button>
                  )}{' '}
                  {threshold.toFixed(2)}
                </span>
              </div>
              <div className="figures">
                <Figure name="conflicts rejected" counts={conflicts} tone="conflict" />
                <Figure name="good questions refused" counts={good} tone="good" />
              </div>
              <ThresholdSlider
                range={range}
                value={threshold}
                effect={`${conflicts.fired} of ${conflicts.total} conflicts rejected, ${good.fired} of ${good.total} good questions refused`}
                onChange={move}
              />
              <p className="muted small">
                {live
                  ? 'This is the threshold that chat uses. One that is picked on these queries will do a little worse on new ones.'
                  : 'This run is of another tuning, so the slider changes only what you see here.'}
              </p>
            </section>
            {plan}
          </>
        )}
      </aside>
    </div>
  );
}
