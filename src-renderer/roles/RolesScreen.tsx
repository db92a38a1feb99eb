import { useState, type ReactElement } from 'react';
import { JobStatus } from '../jobs/JobStatus';
import { useBusy } from '../jobs/store';
import { select } from '../selection';
import type { Pair } from '../tuning/store';
import { NewRole } from './NewRole';
import { RoleResearch } from './RoleResearch';
import { RoleSheet } from './RoleSheet';
import { RoleSliders } from './RoleSliders';
import { useRoles } from './store';

const views = ['Role', 'Research'] as const;

export default function RolesScreen({ name, pair }: { name: string; pair?: Pair }): ReactElement | null {
  const { roles, mix, selectedId, character } = useRoles();
  const [view, setView] = useState<(typeof views)[number]>('Role');
  const busy = useBusy();

  if (pair && character !== pair.character) return null;
  const selected = roles.find(({ id }) => id === (selectedId ?? mix[0]?.role)) ?? roles[0];
  return (
    <div className="stage">
      <section className="review" aria-label="Roles">
        {pair && selected ? (
          <>
            <div className="toolbar inline run-bar">
              <nav className="tabs" aria-label="Views">
                {views.map((one) => (
                  <button key={one} aria-current={one === view} onClick={() => setView(one)}>
                    {one}
                  </button>
                ))}
              </nav>
              <select
                aria-label="Role"
                value={selected.id}
                onChange={({ target }) => useRoles.setState({ selectedId: target.value })}
              >
                {roles.map((role) => (
                  <option key={role.id} value={role.id}>
                    {role.name}
                  </option>
                ))}
              </select>
            </div>
            {view === 'Role' ? (
              <RoleSheet key={selected.id} pair={pair} name={name} role={selected} />
            ) : (
              <RoleResearch model={pair.model} roles={roles} selected={selected} />
            )}
          </>
        ) : (
          <div className="empty">
            <h3>Give {name} an occupation</h3>
            <p className="muted">
              A role vector leans every reply towards a trade, without a word more in the profile. Name one, and set its
              strength with a slider as you chat. Any character can take it.
            </p>
            {!pair && <button onClick={() => void select({ tab: 'Chat' })}>Get a model first</button>}
          </div>
        )}
      </section>
      <aside className="panel">
        <JobStatus />
        {busy && <p className="muted small">Stopping loses nothing: it carries on from the same place next time.</p>}
        {pair && (
          <>
            <fieldset disabled={busy}>
              <NewRole model={pair.model} />
            </fieldset>
            <RoleSliders pair={pair} />
          </>
        )}
      </aside>
    </div>
  );
}
