import type { ReactElement } from 'react';
import { describeCandidate } from '../../src-main/contract/role-tables';
import type { RoleView } from '../../src-main/contract/roles';
import { useBusy } from '../jobs/store';
import { Finding } from '../scores/parts';
import { select } from '../selection';
import type { Pair } from '../tuning/store';
import { Field } from '../ui/Field';
import { Menu } from '../ui/Menu';
import { buildRole, deleteRole, exportRole, pickDirection } from './actions';
import { QuizFinding } from './QuizFinding';
import { ScopeFinding } from './ScopeFinding';
import { giveRole, useRoles } from './store';

const pickFields = { layer: 'Layer', position: 'Position', coefficient: 'Coefficient' } as const;

export function RoleSheet({ pair, name, role }: { pair: Pair; name: string; role: RoleView }): ReactElement {
  const { id, prompts, vector } = role;
  const isTaken = useRoles(({ mix }) => mix.some((taken) => taken.role === id));
  const busy = useBusy();
  const of = { role: id, model: pair.model };
  const { pick } = vector ?? {};
  const menu = [
    ...(vector ? [{ name: 'Save as a control vector', note: 'GGUF', run: () => exportRole(of) }] : []),
    { name: 'Delete', run: () => deleteRole(id) },
  ];
  return (
    <div className="sheet">
      <Finding
        title={role.name}
        meaning={
          prompts.length > 0
            ? `Made from ${prompts.length} things that such a person would ask.`
            : 'An imported control vector.'
        }
      >
        {(!vector || vector.stale) && (
          <div className="banner spread">
            {vector ? 'Its prompts have changed since the vector was made.' : 'It has no vector on this model yet.'}
            {prompts.length > 0 && (
              <button disabled={busy} onClick={() => void buildRole(of)}>
                Make it
              </button>
            )}
          </div>
        )}
        <div className="inline">
          {vector && (
            <button
              className="primary"
              onClick={() => (isTaken ? void select({ tab: 'Chat' }) : giveRole(pair.character, id, 1))}
            >
              {isTaken ? 'Try it in chat' : `Give it to ${name}`}
            </button>
          )}
          <Menu label="More" items={menu} />
        </div>
        {prompts.length > 0 && (
          <details className="small">
            <summary>Its prompts</summary>
            <ul className="prompts">
              {prompts.map((prompt, index) => (
                <li key={index}>{prompt}</li>
              ))}
            </ul>
          </details>
        )}
        {vector && pick && (
          <details className="small">
            <summary>The chat pick: {describeCandidate(pick)}</summary>
            <fieldset className="pair" disabled={busy}>
              {(Object.keys(pickFields) as (keyof typeof pickFields)[]).map((key) => (
                <Field
                  key={key}
                  type="number"
                  label={pickFields[key]}
                  value={String(pick[key])}
                  onDone={(text) => text && pickDirection(of, { [key]: Number(text) })}
                />
              ))}
            </fieldset>
            {describeCandidate(pick) !== describeCandidate(vector.firstPick!) && (
              <button className="quiet" disabled={busy} onClick={() => pickDirection(of, { reset: true })}>
                Go back to Offbook’s pick
              </button>
            )}
          </details>
        )}
      </Finding>
      {vector && pick && <ScopeFinding of={of} scope={vector.scope} />}
      {vector && pick && <QuizFinding of={of} vector={vector} />}
    </div>
  );
}
