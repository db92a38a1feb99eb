import { isDeepStrictEqual } from 'node:util';
import type { Character } from '../characters/character';
import { OffbookError } from '../contract/errors';
import {
  applyEdit,
  inUse,
  isWorded,
  type Pin,
  type PlayerMessage,
  type Query,
  type QueryEdit,
} from '../contract/queries';
import type { QueryShelf } from '../store/query-shelf';
import { queryId, type UnplacedQuery } from './query-id';
import { placeQueries } from './splits';

const messageIds = new WeakMap<Query, string>();

/** A query's id stays when its message is edited; this follows the message. */
function messageIdOf(query: Query): string {
  if (!messageIds.has(query)) messageIds.set(query, queryId(query));
  return messageIds.get(query)!;
}

export const byMessage = (queries: Query[]): Map<string, Query> =>
  new Map(queries.map((query) => [messageIdOf(query), query]));

/** An edited query is not new under its old wording either. */
function placeNew(character: Character, existing: Query[], incoming: UnplacedQuery[]): Query[] {
  const known = new Set(existing.flatMap((query) => [query.id, messageIdOf(query)]));
  return placeQueries(
    character,
    existing,
    incoming.filter(({ id }) => !known.has(id)),
  );
}

export function addQueries(shelf: QueryShelf, character: Character, incoming: UnplacedQuery[]): Promise<Query[]> {
  return shelf.save((existing) => placeNew(character, existing, incoming));
}

/** Adds the new queries, and gives known ones the file's label and reply. */
export async function importQueries(
  shelf: QueryShelf,
  character: Character,
  incoming: UnplacedQuery[],
): Promise<{ added: number; updated: number }> {
  let updated: Query[] = [];
  const saved = await shelf.save((existing) => {
    const known = byMessage(existing);
    updated = incoming.flatMap(({ id, kind, response, evidence, extra }) => {
      const old = known.get(id);
      if (!old) return [];
      // A file that leaves out the reply or the evidence does not erase them, unless it changes the kind.
      const edit = { id: old.id, kind, response: response || undefined, evidence: evidence || undefined };
      const merged = { ...applyEdit(old, edit), ...(extra && { extra }) };
      return isDeepStrictEqual(merged, old) ? [] : merged;
    });
    return [...updated, ...placeNew(character, existing, incoming)];
  });
  return { added: saved.length - updated.length, updated: updated.length };
}

/** By its id or its message. */
export function findQuery(queries: Query[], reference: string): Query {
  const found = queries.find(({ id }) => id === reference) ?? byMessage(queries).get(queryId({ question: reference }));
  if (found) return found;
  throw new OffbookError('missing', `There is no query "${reference}". See "offbook queries list" for the ids.`);
}

/** All the edits are made, or none. A query keeps its split, so that editing cannot move it into training. */
export function editQueries(shelf: QueryShelf, edits: QueryEdit[]): Promise<Query[]> {
  return shelf.save((existing) => {
    const current = new Map(existing.map((query) => [query.id, query]));
    const changed = new Set<string>();
    for (const edit of edits) {
      const old = current.get(edit.id) ?? findQuery(existing, edit.id);
      const edited = applyEdit(old, { ...edit, id: old.id });
      const twin = edit.question && byMessage([...current.values()]).get(queryId(edited));
      if (twin && twin.id !== old.id) {
        throw new OffbookError('input', `The set already has "${twin.question}". Reword this one, or reject it.`);
      }
      current.set(old.id, edited);
      changed.add(old.id);
    }
    return [...changed].map((id) => current.get(id)!);
  });
}

/** The queries in use, with the pinned cases first. A pin overrules a query's label, but not its split. */
export async function readConflictSet(shelf: QueryShelf): Promise<Query[]> {
  const queries = byMessage((await shelf.read()).filter(inUse));
  const pins = (await shelf.readPins()).filter(isWorded).map((pin) => {
    const old = queries.get(pin.id);
    queries.delete(pin.id);
    return old ? applyEdit(old, { id: old.id, kind: pin.kind }) : { ...pin, pinOnly: true };
  });
  return [...pins, ...queries.values()];
}

/** A pin for this very follow-up, or else one for the message wherever it comes. */
export function findPin(pins: Pin[], message: PlayerMessage): Pin | undefined {
  const withId = (id: string): Pin | undefined => pins.find((pin) => pin.id === id);
  return withId(queryId(message)) ?? withId(queryId({ question: message.question }));
}
