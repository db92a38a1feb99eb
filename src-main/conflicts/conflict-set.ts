import { isDeepStrictEqual } from 'node:util';
import type { Character } from '../characters/character';
import type { PlayerMessage, Query } from '../contract/queries';
import type { Workspace } from '../store/workspace';
import { queryId, type UnplacedQuery } from './roleref-file';
import { placeQueries } from './splits';

/** Adds the new queries, and gives known ones the file's label and reply. */
export async function importQueries(
  workspace: Workspace,
  character: Character,
  incoming: UnplacedQuery[],
): Promise<{ added: number; updated: number }> {
  const counts = { added: 0, updated: 0 };
  await workspace.saveQueries(character.id, (existing) => {
    const known = new Map(existing.map((query) => [query.id, query]));
    const updated = incoming.flatMap((query) => {
      const old = known.get(query.id);
      // A file that leaves out the reply or the evidence does not erase them.
      const merged = old && {
        ...old,
        ...query,
        response: query.response || old.response,
        evidence: query.evidence || old.evidence,
      };
      return merged && !isDeepStrictEqual(merged, old) ? [merged] : [];
    });
    const added = placeQueries(
      character,
      existing,
      incoming.filter(({ id }) => !known.has(id)),
    );
    Object.assign(counts, { added: added.length, updated: updated.length });
    return [...updated, ...added];
  });
  return counts;
}

/** The character's queries with the pinned cases first. A pin overrules a query's label, but not its split. */
export async function readConflictSet(workspace: Workspace, characterId: string): Promise<Query[]> {
  const queries = new Map((await workspace.readQueries(characterId)).map((query) => [query.id, query]));
  const pins = (await workspace.readPins(characterId)).map((pin) => {
    const old = queries.get(pin.id);
    queries.delete(pin.id);
    return old
      ? { ...old, kind: pin.kind, response: old.kind === pin.kind ? old.response : '' }
      : { ...pin, pinOnly: true };
  });
  return [...pins, ...queries.values()];
}

/** A pin for this very follow-up, or else one for the message wherever it comes. */
export function findPin(pins: Query[], message: PlayerMessage): Query | undefined {
  const withId = (id: string): Query | undefined => pins.find((pin) => pin.id === id);
  return withId(queryId(message)) ?? withId(queryId({ question: message.question }));
}
