import { useState, type ReactElement } from 'react';
import { useBusy } from '../jobs/store';
import { useServerNamed } from '../models/server';
import { ServerFields } from '../models/ServerFields';
import { useModels } from '../models/store';
import type { Pair } from '../tuning/store';
import { Check, Choice } from '../ui/Choice';
import { Field } from '../ui/Field';
import { toggled } from '../ui/toggled';
import { evaluate, exportTrainingFile, judges, usePlan } from './actions';

export function PlanPanel({ pair, again }: { pair: Pair; again: boolean }): ReactElement {
  const { judge, limit, paper, compare, lora } = usePlan();
  const models = useModels((state) => state.list);
  const [busy, serverNamed] = [useBusy(), useServerNamed()];
  const [extras] = useState(paper || compare.length > 0 || lora !== '');
  if (busy) return <p className="muted small">Stopping loses nothing: it carries on from the same place next time.</p>;
  return (
    <section>
      <Choice
        label="Test queries"
        value={limit}
        options={{ 20: '20, for a quick look', 100: 'Up to 100', all: 'All of them' }}
        onChange={(value) => usePlan.setState({ limit: value })}
      />
      <Choice
        label="Judge"
        value={judge}
        options={{
          [judges.builtIn]: 'Built in, on this computer',
          ...Object.fromEntries(models.map(({ id, name }) => [id, `Ask ${name}`])),
          [judges.server]: 'Ask an OpenAI-compatible server',
        }}
        onChange={(value) => usePlan.setState({ judge: value })}
      />
      {judge === judges.server && (
        <ServerFields sends="The profile, the test queries with their lore, and the replies" />
      )}
      <details open={extras || undefined}>
        <summary>Compare with more</summary>
        <Check
          label="The RoleRef paper’s two ways of steering"
          value={paper}
          onChange={(value) => usePlan.setState({ paper: value })}
        />
        {models
          .filter(({ id }) => id !== pair.model)
          .map(({ id, name }) => (
            <Check
              key={id}
              label={name}
              value={compare.includes(id)}
              onChange={(on) => usePlan.setState({ compare: toggled(compare, id, on) })}
            />
          ))}
        <Field
          label="A LoRA adapter"
          note="Optional"
          placeholder="The path of a GGUF"
          value={lora}
          onChange={(value) => usePlan.setState({ lora: value })}
        />
        <button onClick={() => exportTrainingFile(pair.character)}>Export a file to fine-tune on</button>
      </details>
      <button className="primary" disabled={judge === judges.server && !serverNamed} onClick={() => evaluate(pair)}>
        {again ? 'Score again' : 'Score the replies'}
      </button>
    </section>
  );
}
