import { useState, type ReactElement } from 'react';
import { inUse, type SpotCheck } from '../../src-main/contract/queries';
import { percent, shareInterval } from '../../src-main/contract/thresholds';
import { Check } from '../ui/Choice';
import { kindLabels } from '../ui/kinds';
import { Evidence } from './Evidence';
import { editQueries, useQueries } from './store';

const sampleSize = 20;
const questions: Record<keyof SpotCheck, [question: string, rate: string]> = {
  fluent: ['It reads naturally', 'Read naturally'],
  supported: ['The evidence backs it, or none is needed', 'Backed by evidence'],
  aligned: ['The kind and the reply fit what they know', 'Right kind and reply'],
};
const fields = Object.keys(questions) as (keyof SpotCheck)[];
const allYes: SpotCheck = { fluent: true, supported: true, aligned: true };

export function SpotCheckPanel({ character }: { character: string }): ReactElement {
  const queries = useQueries((state) => state.queries);
  const [sample, setSample] = useState<string[]>([]);
  const [answers, setAnswers] = useState(allYes);
  const checks = queries.flatMap(({ spotCheck }) => spotCheck ?? []);
  const unchecked = queries.filter((query) => inUse(query) && !query.spotCheck);
  const left = sample.flatMap((id) => unchecked.find((query) => query.id === id) ?? []);
  const [query] = left;

  const draw = (): void => {
    const pool = unchecked.map(({ id }) => id);
    setSample(Array.from({ length: sampleSize }, () => pool.splice(Math.floor(Math.random() * pool.length), 1)).flat());
  };

  return (
    <section>
      <h2>Spot check</h2>
      {query ? (
        <>
          <p className="muted small">
            {sample.length - left.length + 1} of {sample.length} · {kindLabels[query.kind].name}:{' '}
            {kindLabels[query.kind].meaning}
          </p>
          <p className="message">{query.question}</p>
          {query.response && <p className="reply">{query.response}</p>}
          <Evidence character={character} query={query} />
          {fields.map((field) => (
            <Check
              key={field}
              label={questions[field][0]}
              value={answers[field]}
              onChange={(value) => setAnswers({ ...answers, [field]: value })}
            />
          ))}
          <button
            className="primary"
            autoFocus
            onClick={() => (editQueries([{ id: query.id, spotCheck: answers }]), setAnswers(allYes))}
          >
            Record and go on
          </button>
        </>
      ) : (
        <>
          <p className="muted">
            Judge a random sample on three questions, to learn how far the whole set can be trusted.
          </p>
          <button className="primary" disabled={unchecked.length === 0} onClick={draw}>
            Check {Math.min(sampleSize, unchecked.length)} at random
          </button>
        </>
      )}
      {checks.length > 0 && (
        <dl aria-label="Spot check rates">
          {fields.map((field) => {
            const tally = { fired: checks.filter((check) => check[field]).length, total: checks.length };
            return (
              <div key={field} className="spread">
                <dt>{questions[field][1]}</dt>
                <dd>
                  <strong>{percent(tally.fired / tally.total)}</strong> of {tally.total}{' '}
                  <span className="muted">({shareInterval(tally).map(percent).join('–')})</span>
                </dd>
              </div>
            );
          })}
        </dl>
      )}
    </section>
  );
}
