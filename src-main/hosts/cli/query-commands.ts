import type { CallInput } from '../../contract/calls';
import { OffbookError } from '../../contract/errors';
import { groupBy } from '../../contract/group-by';
import type { Kind, Query, QueryEdit } from '../../contract/queries';
import { queryFormats } from '../../contract/query-calls';
import { dropReasons } from '../../contract/writing';
import { upload } from '../../store/input-files';
import { endpointAt } from './inputs';
import { printable } from './printable';
import { formatOf, saveFile } from './saving';
import type { Session } from './session';

const describe = ({ id, kind, review, question }: Query): string =>
  `${id}  ${kind.padEnd(10)}  ${(review ?? '').padEnd(8)}  ${question.replace(/\s+/g, ' ')}`;

async function warn({ call }: Session, character: string): Promise<void> {
  for (const warning of await call('queries.warnings', { character })) console.error(printable(warning));
}

export async function importQueries({ call, print }: Session, [character, file]: [string, string]): Promise<void> {
  const counts = await call('queries.import', { character, file: await upload(file) });
  print(counts, `Added ${counts.added} queries and updated ${counts.updated}.`);
}

export async function exportQueries(
  session: Session,
  [character]: [string],
  { to, kindNames, training }: { to: string; kindNames?: 'roleref' | 'offbook'; training?: boolean },
): Promise<void> {
  const format = formatOf(to, training ? (['jsonl'] as const) : queryFormats);
  const file = training
    ? session.call('evaluation.trainingFile', { character })
    : session.call('queries.export', { character, format, kindNames });
  await saveFile(session, to, await file);
}

export async function generateQueries(
  session: Session,
  [character]: [string],
  {
    source,
    endpoint: url,
    ...options
  }: Omit<CallInput<'queries.generate'>, 'source' | 'endpoint'> & { source?: string; endpoint?: string },
): Promise<void> {
  const endpoint = endpointAt(url);
  const result = await session.call(
    'queries.generate',
    { ...options, character, endpoint, source: source === undefined ? undefined : await upload(source) },
    {
      onEvent: (event) =>
        !session.json && 'queries' in event && console.log(printable(event.queries.map(describe).join('\n'))),
    },
  );
  const { added, events, dropped, notes } = result;
  const lines = [
    `Added ${added} queries${source ? `, and ${events} events as lore` : ''}.`,
    ...groupBy(dropped, ({ reason }) => reason).map(
      (group) => `  Dropped ${group.length}: ${dropReasons[group[0]!.reason].toLowerCase()}`,
    ),
    ...notes,
    ...(added === 0 && notes.length === 0
      ? ['The set has as many written queries as asked for. Raise --count for more.']
      : []),
  ];
  session.print(result, lines.join('\n'));
  await warn(session, character);
}

export async function listQueries(session: Session, [character]: [string], { kind }: { kind?: Kind }): Promise<void> {
  const queries = (await session.call('queries.list', { character })).filter((query) => !kind || query.kind === kind);
  session.print(
    queries,
    queries.map(describe).join('\n') || 'No queries yet. Write some with "offbook queries generate".',
  );
  if (queries.length > 0) await warn(session, character);
}

export async function listDropped({ call, print }: Session, [character]: [string]): Promise<void> {
  const dropped = await call('queries.dropped', { character });
  print(
    dropped,
    dropped.map(({ reason, text }) => `${dropReasons[reason]}: ${text}`).join('\n') || 'Nothing was dropped.',
  );
}

export async function addQuery(
  { call, print }: Session,
  [character, question]: [string, string],
  { kind }: { kind: Kind },
): Promise<void> {
  const query = await call('queries.add', { character, question, kind });
  print(query, describe(query));
}

export async function editQueries(
  { call, print }: Session,
  [character, ids]: [string, string[]],
  {
    accept,
    reject,
    kind,
    question,
    response,
    evidence,
  }: Omit<QueryEdit, 'id'> & { accept?: boolean; reject?: boolean },
): Promise<void> {
  const change = {
    review: accept ? 'accepted' : reject ? 'rejected' : undefined,
    kind,
    question,
    response,
    evidence,
  } as const;
  if (Object.values(change).every((value) => value === undefined)) {
    throw new OffbookError('input', 'Nothing to change. Give --accept, --reject, --kind or new text.');
  }
  const queries = await call('queries.edit', { character, edits: ids.map((id) => ({ id, ...change })) });
  print(queries, queries.map(describe).join('\n'));
}
