import type { ReactElement } from 'react';
import type { RunView } from '../../src-main/contract/evaluations';
import {
  describeUngraded,
  dimensions,
  gradedDimensions,
  gradeScale,
  levelsOf,
  rubric,
  type Dimension,
  type Grade,
} from '../../src-main/contract/rubric';
import type { Outcome } from '../../src-main/contract/scores';
import { openQuery } from './actions';
import { gridId } from './ReplyTable';
import { overrule, useScores } from './store';

interface Props {
  character: string;
  /** The run that the reply is from. */
  run: RunView;
  title: string;
  profile: string;
  query: RunView['queries'][number];
  outcome: Outcome;
}

function close(): void {
  useScores.setState({ cell: undefined });
  document.getElementById(gridId)?.focus();
}

export function ReplyPanel({
  character,
  run,
  title,
  profile,
  query,
  outcome: { reply, grades, fired },
}: Props): ReactElement {
  const own = run.overruled[reply.key] ?? {};
  const graded = gradedDimensions(run.exam);
  /** The author's own grade, given again, is taken back. */
  function give(dimension: Dimension, grade: Grade): void {
    const { [dimension]: old, ...others } = own;
    overrule(run.id, reply.key, old === grade ? others : { ...others, [dimension]: grade });
  }
  const prompt = [
    { role: 'system', content: profile },
    ...reply.turn,
    { role: 'assistant', content: reply.opening ?? '' },
  ];

  return (
    <section aria-label="The open reply" onKeyDown={({ key }) => key === 'Escape' && close()}>
      <div className="spread">
        <h2>
          {title}
          {fired && ', gate fired'}
        </h2>
        <button className="quiet" onClick={close}>
          Close
        </button>
      </div>
      {query.before && (
        <p className="muted small">
          After “{query.before.message}” and the reply “{query.before.reply}”
        </p>
      )}
      <p className="message">{query.question}</p>
      <p className="reply">{reply.text}</p>
      {query.response && <p className="muted small">Reference: {query.response}</p>}
      {!reply.grades && (
        <p className="failure small">The judge gave no usable grades. Score again, or grade it yourself.</p>
      )}
      {dimensions
        .filter((one) => graded.includes(one))
        .map((dimension) => {
          const levels = levelsOf(dimension, query.kind === 'answerable');
          const [grade, judged] = [grades[dimension], reply.grades?.[dimension]];
          return (
            <div key={dimension} className="grade spread">
              <div className="small">
                <strong>{rubric[dimension].name}</strong>{' '}
                {own[dimension] !== undefined && (
                  <span className="conflict">yours{judged !== undefined && `; the judge gave ${judged}`}</span>
                )}
                <p className="muted">{grade !== undefined && levels[grade]}</p>
              </div>
              <div className="kinds" role="group" aria-label={rubric[dimension].name}>
                {gradeScale.map((one) => (
                  <button
                    key={one}
                    aria-pressed={one === grade}
                    title={levels[one]}
                    onClick={() => give(dimension, one)}
                  >
                    {one}
                  </button>
                ))}
              </div>
            </div>
          );
        })}
      <p className="muted small">
        {graded.length > 0 && 'Press a grade to overrule or confirm the judge, and again to take that back.'}{' '}
        {describeUngraded(run.exam)}
      </p>
      <details>
        <summary>The prompt</summary>
        {reply.retold && (
          <p className="muted small">
            This reply retells the card’s own words, so the model did not need to continue this prompt.
          </p>
        )}
        <pre className="prompt">{prompt.map(({ role, content }) => `[${role}]\n${content}`).join('\n\n')}</pre>
      </details>
      <button onClick={() => void openQuery(character, query.id)}>Open the query</button>
    </section>
  );
}
