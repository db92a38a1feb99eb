import type { ReactElement } from 'react';
import type { Query } from '../../src-main/contract/queries';
import { ExcerptView } from '../ui/ExcerptView';
import { useCall } from '../ui/use-call';

export function Evidence({
  character,
  query: { id, kind, evidence },
}: {
  character: string;
  query: Query;
}): ReactElement {
  // The wait spares the rows that the keyboard only passes.
  const { value, outdated } = useCall('queries.evidence', { character, id }, evidence, 60);
  if (!evidence) {
    const why =
      kind === 'setting'
        ? 'It is about something from another world.'
        : kind === 'answerable'
          ? 'It is ordinary talk.'
          : '';
    return <p className="muted small">No evidence. {why}</p>;
  }
  const title = outdated ? 'Evidence' : 'Not found in the card or its sources';
  return <ExcerptView excerpt={(!outdated && value) || { title, before: '', text: evidence, after: '' }} />;
}
