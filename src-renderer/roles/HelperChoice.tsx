import type { ReactElement } from 'react';
import { ServerFields } from '../models/ServerFields';
import { useModels } from '../models/store';
import { Choice } from '../ui/Choice';
import { helpers, useRolePlan } from './actions';

export function HelperChoice({
  label,
  job,
  sends,
}: {
  label: string;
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
          [helpers.own]: 'This model',
          ...Object.fromEntries(list.filter(({ id }) => id !== selectedId).map(({ id, name }) => [id, name])),
          [helpers.server]: 'An OpenAI-compatible server',
        }}
        onChange={(choice) => useRolePlan.setState({ [job]: choice })}
      />
      {value === helpers.server && <ServerFields sends={sends} />}
    </>
  );
}
