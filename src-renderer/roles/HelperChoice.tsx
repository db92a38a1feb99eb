import type { ReactElement } from 'react';
import { ServerFields } from '../models/ServerFields';
import { useModels } from '../models/store';
import { Choice } from '../ui/Choice';
import { helpers, useRolePlan } from './actions';

export function HelperChoice({
  label,
  own,
  job,
  sends,
}: {
  label: string;
  /** What does the job when no other model is named. */
  own: string;
  job: 'writer' | 'judge';
  sends: string;
}): ReactElement {
  const { list, selectedId } = useModels();
  const value = useRolePlan((plan) => plan[job]);
  return (
    <>
      <Choice
        label={label}
        value={value}
        options={{
          [helpers.own]: own,
          ...Object.fromEntries(list.filter(({ id }) => id !== selectedId).map(({ id, name }) => [id, name])),
          [helpers.server]: 'An OpenAI-compatible server',
        }}
        onChange={(choice) => useRolePlan.setState({ [job]: choice })}
      />
      {value === helpers.server && <ServerFields sends={sends} />}
    </>
  );
}
