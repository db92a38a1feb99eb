import type { ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { JobStatus } from '../jobs/JobStatus';
import { useBusy } from '../jobs/store';
import { select } from '../selection';
import { useTuning, type Pair } from '../tuning/store';
import { PlanPanel } from './PlanPanel';
import { ResearchView } from './ResearchView';
import { RunBar } from './RunBar';
import { RunScreen } from './RunScreen';
import { useScores } from './store';

export default function ScoresScreen({
  character: { id, name },
  pair,
}: {
  character: CallOutput<'characters.describe'>;
  pair?: Pair;
}): ReactElement | null {
  const [character, run, view] = [
    useScores((state) => state.character),
    useScores((state) => state.run),
    useScores((state) => state.view),
  ];
  const tuned = useTuning(({ tuning }) => tuning !== null) ? pair : undefined;
  const stale = useTuning(({ tuning }) => tuning?.stale);
  const busy = useBusy();
  if (character !== id) return null;
  const toChat = (label: string): ReactElement => <button onClick={() => void select({ tab: 'Chat' })}>{label}</button>;
  const plan = tuned ? (
    <>
      {stale && <div className="banner spread">The tuning is out of date. {toChat('Go to retune')}</div>}
      <PlanPanel key={`${tuned.model} ${run?.id} ${busy}`} pair={tuned} again={run !== undefined} />
    </>
  ) : (
    <section>
      <p className="muted">{name} is not tuned on this model yet. Tuning comes before scoring.</p>
      {toChat('Go to tuning')}
    </section>
  );

  if (run && view !== 'Research') return <RunScreen key={run.id} character={id} run={run} plan={plan} />;
  return (
    <div className="stage">
      <section className="review" aria-label="Scores">
        {(run || tuned) && <RunBar character={id} />}
        {view === 'Research' && tuned ? (
          <ResearchView pair={tuned} />
        ) : (
          <div className="empty">
            <h3>See whether tuning helps {name}</h3>
            <p className="muted">
              The queries that were kept back for testing are answered three ways: from the profile alone, with an
              instruction to refuse, and tuned. A judge that has passed an exam then grades each reply.
            </p>
          </div>
        )}
      </section>
      <aside className="panel">
        <JobStatus />
        {plan}
      </aside>
    </div>
  );
}
