import type { ReactElement } from 'react';
import { describeCandidate, searchTable, searchVerdict } from '../../src-main/contract/role-tables';
import type { RoleVectorRecord } from '../../src-main/contract/roles';
import { useBusy } from '../jobs/store';
import { Finding, ScoreTable } from '../scores/parts';
import { Choice } from '../ui/Choice';
import { Field } from '../ui/Field';
import { FileButton } from '../ui/FileButton';
import { pickDirection, searchRole, useRolePlan, type OfRole } from './actions';

const grids = {
  fast: 'A spread, dropping weak ones early',
  reduced: 'Twelve, on every question',
  full: 'All, on every question: over 20 times as long',
};

function QuizPlan({ of, again }: { of: OfRole; again: boolean }): ReactElement {
  const { source, quiz, grid, category } = useRolePlan();
  return (
    <fieldset className="role-plan" disabled={useBusy()}>
      <Choice
        label="Questions"
        value={source}
        options={{ own: 'My own quiz', mmlu: 'Download MMLU, a university exam' }}
        onChange={(value) => useRolePlan.setState({ source: value })}
      />
      {source === 'own' && (
        <FileButton accept=".csv,.tsv,.json,.jsonl" onFiles={(files) => useRolePlan.setState({ quiz: files })}>
          {quiz.length > 1 ? `${quiz.length} files` : (quiz[0]?.name ?? 'Choose files…')}
        </FileButton>
      )}
      <button disabled={source === 'own' && quiz.length === 0} onClick={() => void searchRole(of)}>
        {again ? 'Set the quiz again' : 'Set the quiz'}
      </button>
      <details className="small">
        <summary>More options</summary>
        <div className="pair">
          <Choice
            label="Directions to try"
            value={grid}
            options={grids}
            onChange={(value) => useRolePlan.setState({ grid: value })}
          />
          <Field
            label="Category to choose on"
            note="Optional"
            value={category}
            onChange={(value) => useRolePlan.setState({ category: value })}
          />
        </div>
      </details>
    </fieldset>
  );
}

export function QuizFinding({ of, vector: { search, pick } }: { of: OfRole; vector: RoleVectorRecord }): ReactElement {
  const busy = useBusy();
  const inUse = search && pick && describeCandidate(search.pick) === describeCandidate(pick);
  return (
    <Finding
      title="Does it know more?"
      meaning="Half of a multiple-choice quiz chooses the best direction, and the other half tests it. Your own quiz is a spreadsheet of at least 18 rows, with the columns question, A, B, C, D and answer."
    >
      {search && (
        <>
          <p role="status">{searchVerdict(search)}</p>
          <ScoreTable label="Change in right answers, in points" table={searchTable(search)} />
          <p className="inline muted small">
            The quiz pick is {describeCandidate(search.pick)}.{' '}
            {inUse ? 'Characters get it too.' : 'Characters get the chat pick.'}
            {!inUse && (
              <button className="quiet" disabled={busy} onClick={() => pickDirection(of, search.pick)}>
                Give them the quiz pick
              </button>
            )}
          </p>
        </>
      )}
      <QuizPlan of={of} again={search !== undefined} />
    </Finding>
  );
}
