import type { ReactElement } from 'react';
import { groupBy } from '../../src-main/contract/group-by';
import { dropReasons } from '../../src-main/contract/writing';
import { useBusy } from '../jobs/store';
import { kindLabels } from '../ui/kinds';
import { useCall } from '../ui/use-call';

const mostShown = 100;

export function DroppedPanel({ character }: { character: string }): ReactElement {
  const dropped = useCall('queries.dropped', { character }, useBusy()).value ?? [];
  return (
    <section>
      <p className="muted">
        {dropped.length > 0
          ? 'What the last writing threw out, and why.'
          : 'Whatever a writing throws out is listed here, with the reason.'}
      </p>
      {groupBy(dropped, ({ reason }) => reason).map((group) => (
        <details key={group[0]!.reason}>
          <summary>
            {dropReasons[group[0]!.reason]} <span className="muted">{group.length}</span>
          </summary>
          {group.slice(0, mostShown).map(({ kind, text }) => (
            <p key={text} className="small">
              <span className="muted">{kind ? kindLabels[kind].name : 'Event'}:</span> {text}
            </p>
          ))}
        </details>
      ))}
    </section>
  );
}
