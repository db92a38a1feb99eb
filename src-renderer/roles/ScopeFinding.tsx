import type { ReactElement } from 'react';
import { describeCandidate, scopeVerdict } from '../../src-main/contract/role-tables';
import type { Scope } from '../../src-main/contract/roles';
import { useBusy } from '../jobs/store';
import { Finding } from '../scores/parts';
import { scopeRole, type OfRole } from './actions';
import { HelperChoice } from './HelperChoice';

function Steered({ one }: { one: Scope['explanations'][number] }): ReactElement {
  return (
    <figure className={one.shows ? 'reply steered' : 'reply'}>
      <figcaption className="muted small">
        With {describeCandidate(one)}
        {one.shows !== null && `: the role ${one.shows ? 'shows' : 'does not show'}`}
      </figcaption>
      {one.text}
    </figure>
  );
}

export function ScopeFinding({ of, scope }: { of: OfRole; scope?: Scope }): ReactElement {
  const [first, ...others] = scope?.explanations ?? [];
  return (
    <Finding
      title="Does the role show?"
      meaning="The model is asked what the sign ♦ represents, plain and with the vector turned up. A vector that carries the role makes it see its trade in the sign."
    >
      {scope && first && (
        <>
          <p role="status">{scopeVerdict(scope)}</p>
          <div className="sides">
            <figure className="reply">
              <figcaption className="muted small">Plain</figcaption>
              {scope.plain}
            </figure>
            <Steered one={first} />
          </div>
          {others.length > 0 && (
            <details>
              <summary className="small">The other directions that helped on the quiz</summary>
              <div className="sides">
                {others.map((one) => (
                  <Steered key={describeCandidate(one)} one={one} />
                ))}
              </div>
            </details>
          )}
        </>
      )}
      <fieldset className="role-plan" disabled={useBusy()}>
        <HelperChoice
          own="Built in"
          label="Judge"
          job="judge"
          sends="The role's name, some of its prompts and the explanations"
        />
        <button onClick={() => void scopeRole(of)}>{scope ? 'Ask again' : 'Ask the model'}</button>
      </fieldset>
    </Finding>
  );
}
