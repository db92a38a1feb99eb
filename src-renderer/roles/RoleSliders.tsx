import type { ReactElement } from 'react';
import { strongestRole } from '../../src-main/contract/roles';
import { useBusy } from '../jobs/store';
import type { Pair } from '../tuning/store';
import { Slider } from '../ui/Slider';
import { buildRole } from './actions';
import { giveRole, useRoles } from './store';

/** The roles that the character has. */
export function RoleSliders({ pair: { character, model } }: { pair: Pair }): ReactElement | null {
  const { roles, mix, character: loadedFor } = useRoles();
  const busy = useBusy();
  if (loadedFor !== character || mix.length === 0) return null;
  return (
    <section aria-label="Its roles">
      <h2>This character’s roles</h2>
      {mix.map(({ role: id, strength }) => {
        const role = roles.find((one) => one.id === id);
        const name = role?.name ?? id;
        return (
          <div key={id} className="stack">
            <div className="spread">
              <span className="role-name">{name}</span>
              <button
                className="quiet small"
                aria-label={`Take ${name} away`}
                onClick={() => giveRole(character, id, null)}
              >
                Take away
              </button>
            </div>
            {role?.vector ? (
              <Slider
                label={`Strength of ${name}`}
                value={strength}
                max={strongestRole}
                onChange={(value) => giveRole(character, id, value)}
              />
            ) : (
              <div className="banner spread">
                {role ? 'It has no vector on this model.' : 'It is not in the workspace.'}
                {role && role.prompts.length > 0 && (
                  <button disabled={busy} onClick={() => void buildRole({ role: id, model })}>
                    Make it
                  </button>
                )}
              </div>
            )}
          </div>
        );
      })}
    </section>
  );
}
