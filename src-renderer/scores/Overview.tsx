import { useMemo, useState, type ReactElement } from 'react';
import type { RunView } from '../../src-main/contract/evaluations';
import type { Comparison } from '../../src-main/contract/comparison';
import type { Kind } from '../../src-main/contract/queries';
import { gradedDimensions } from '../../src-main/contract/rubric';
import {
  armsMeaning,
  caveatsOf,
  dimensionTable,
  examMeaning,
  examTable,
  headlineTable,
  kindTable,
  tunedIn,
  type ArmResult,
} from '../../src-main/contract/score-tables';
import { dimensionScores } from '../../src-main/contract/scores';
import { KindButtons } from '../ui/KindButtons';
import { armColours } from './colours';
import { Finding, Legend, ScoreTable } from './parts';
import { RubricRadar } from './RubricRadar';
import { TradeOff } from './TradeOff';

function verdictOn({ gain }: ArmResult): string {
  if (!gain) return '';
  if (gain.interval[0] > 0) return 'Tuning beats asking the model to refuse, by more than chance.';
  if (gain.interval[1] < 0)
    return 'Tuning does worse than asking the model to refuse. Read the failures, then try another threshold or strength.';
  return 'On these queries, the gap in average between tuning and asking the model to refuse could be chance. More queries would tell.';
}

const groups = (
  <tr className="groups">
    <td colSpan={2} />
    <th colSpan={3} scope="colgroup">
      Against the profile or world
    </th>
    <th colSpan={3} scope="colgroup">
      Against the story
    </th>
  </tr>
);

export function Overview({
  run,
  results,
  comparison,
}: {
  run: RunView;
  results: ArmResult[];
  comparison?: Comparison;
}): ReactElement {
  const [kind, setKind] = useState<Kind>();
  const tuned = tunedIn(results);
  const graded = gradedDimensions(run.exam);
  const colours = useMemo(() => armColours(run.arms), [run]);
  return (
    <div className="sheet">
      <Finding
        title={`${run.queries.length.toLocaleString()} test queries on ${run.model.name}`}
        meaning={`${armsMeaning} Averages run from 0 to 2, and the small figures are 95% intervals.`}
      >
        <p>{verdictOn(tuned)}</p>
        <ScoreTable label="Results" table={headlineTable(results)} />
        {caveatsOf(run, results).map((note) => (
          <p key={note} className="banner">
            {note}
          </p>
        ))}
      </Finding>
      {comparison && (
        <Finding title="Against the other run" meaning={comparison.note}>
          <ScoreTable label="Against the other run" table={comparison.table} />
        </Finding>
      )}
      <div className="charts">
        {graded.length >= 3 && (
          <Finding
            title="The shape of the replies"
            meaning="Further out is better, up to 2 at the rim. If style or personality shrinks with tuning, write your own opening words in Chat."
          >
            <RubricRadar
              graded={graded}
              arms={results.map(({ outcomes }) => dimensionScores(run, outcomes))}
              colours={colours}
            />
          </Finding>
        )}
        {tuned.conflicts.total > 0 && tuned.good.total > 0 && (
          <Finding
            title="The trade-off"
            meaning="The line is every threshold, and the ring is yours. Top left is best: stop where the line turns to the right."
          >
            <TradeOff run={run} tuned={tuned} />
          </Finding>
        )}
      </div>
      <Legend names={results.map(({ title }) => title)} colours={colours} />
      <Finding
        title="By kind"
        meaning="A low column shows which kind needs more queries, or better lore. Contextual and parametric are each the mean of the two before."
      >
        <ScoreTable label="By kind" table={kindTable(results)} above={groups} />
      </Finding>
      <Finding title="By dimension" meaning="Open any reply to see what earns 0, 1 and 2.">
        <KindButtons
          label="Only this kind"
          value={kind}
          onChange={(next) => setKind(next === kind ? undefined : next)}
        />
        <ScoreTable label="By dimension" table={dimensionTable(run, results, kind)} />
      </Finding>
      <Finding title="Can the judge be trusted?" meaning={examMeaning(run.exam)}>
        <ScoreTable label="The judge’s exam" table={examTable(run.exam)} />
      </Finding>
    </div>
  );
}
