import { useState, type ReactElement } from 'react';
import { describeUngraded } from '../../src-main/contract/rubric';
import { abilityCaveat, abilityTable } from '../../src-main/contract/score-tables';
import { useCharacters } from '../characters/store';
import { useBusy } from '../jobs/store';
import { useTuning, type Pair } from '../tuning/store';
import { Check } from '../ui/Choice';
import { FileButton } from '../ui/FileButton';
import { analyse, findingsKey, measureAbility, useFindings } from './actions';
import { Finding, ScoreTable } from './parts';
import { ProbeCharts } from './ProbeCharts';
import { QueryMap } from './QueryMap';

const quickCount = 16;

export function ResearchView({ pair }: { pair: Pair }): ReactElement {
  const key = useTuning(findingsKey);
  const { ability, analysis } = useFindings((all) => all[key]) ?? {};
  const characters = useCharacters((state) => state.list) ?? [];
  const busy = useBusy();
  const [quick, setQuick] = useState(true);
  const [other, setOther] = useState('');
  return (
    <div className="sheet">
      <Finding
        title="General ability"
        meaning="Does tuning spoil talk that it was not made for? This plays two-turn questions plain and tuned. Give it MT-Bench’s question.jsonl, or any file of that shape."
      >
        <fieldset className="inline" disabled={busy}>
          <FileButton
            accept=".jsonl,.json"
            multiple={false}
            onFiles={([file]) => file && measureAbility(pair, file, quick ? quickCount : undefined)}
          >
            Choose questions…
          </FileButton>
          <Check label={`Only ${quickCount} of them`} value={quick} onChange={setQuick} />
        </fieldset>
        {ability && <ScoreTable label="General ability" table={abilityTable(ability)} />}
        {ability && (
          <p className="muted small">
            {abilityCaveat} {describeUngraded(ability.exam)}
          </p>
        )}
      </Finding>
      <Finding
        title="Inside the model"
        meaning="Reads this character’s queries at every layer, to show which conflicts the model notices by itself."
      >
        <fieldset className="inline" disabled={busy}>
          <button onClick={() => analyse(pair, other ? [other] : [])}>Analyse</button>
          {characters.length > 1 && (
            <select
              aria-label="Another character for the map"
              value={other}
              onChange={({ target }) => setOther(target.value)}
            >
              <option value="">Map this character alone</option>
              {characters
                .filter(({ id }) => id !== pair.character)
                .map(({ id, name }) => (
                  <option key={id} value={id}>
                    Map with {name}
                  </option>
                ))}
            </select>
          )}
        </fieldset>
      </Finding>
      {analysis && <ProbeCharts analysis={analysis} />}
      {analysis && <QueryMap map={analysis.map} />}
    </div>
  );
}
