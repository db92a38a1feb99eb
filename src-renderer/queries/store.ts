import { create } from 'zustand';
import { applyEdit, kinds, type Query, type QueryEdit } from '../../src-main/contract/queries';
import { call } from '../api';
import { allSaved, save } from '../saving';

export type Panel = 'query' | 'write' | 'spot check' | 'dropped';

interface QueryState {
  /** Whose queries these are. */
  character?: string;
  queries: Query[];
  /** The id of the row that the keyboard acts on. */
  cursor?: string;
  panel: Panel;
  /** Each step holds the edits that take it back. */
  undoSteps: QueryEdit[][];
}

export const useQueries = create<QueryState>(() => ({ queries: [], panel: 'query', undoSteps: [] }));

/** Rows on screen keep their places, and new ones go to the end, with those about one thing together. */
function merged(shown: Query[], fresh: Query[]): Query[] {
  const places = new Map(shown.map(({ id }, place) => [id, place]));
  const placeOf = ({ id }: Query): number => places.get(id) ?? shown.length;
  const byTopic = (a: Query, b: Query): number => Number(a.topic > b.topic) - Number(a.topic < b.topic);
  return fresh.toSorted(
    (a, b) => placeOf(a) - placeOf(b) || byTopic(a, b) || kinds.indexOf(a.kind) - kinds.indexOf(b.kind),
  );
}

function withEdits(queries: Query[], edits: QueryEdit[]): Query[] {
  const byId = new Map(edits.map((edit) => [edit.id, edit]));
  return queries.map((query) => (byId.has(query.id) ? applyEdit(query, byId.get(query.id)!) : query));
}

/** The edits made since the latest read began. A large set is slow to read, so they are laid over it. */
let sinceRead: QueryEdit[][] | undefined;

export async function refreshQueries(character: string): Promise<void> {
  const mine: QueryEdit[][] = (sinceRead = []);
  await allSaved();
  const read = await call('queries.list', { character });
  if (sinceRead !== mine) return;
  sinceRead = undefined;
  const fresh = mine.reduce(withEdits, read);
  useQueries.setState((state) => {
    if (state.character === character) return { queries: merged(state.queries, fresh) };
    return {
      character,
      queries: merged([], fresh),
      cursor: undefined,
      undoSteps: [],

      panel: fresh.length > 0 ? 'query' : 'write',
    };
  });
}

export function showAdded(character: string, added: Query[]): void {
  const ids = new Set(added.map(({ id }) => id));
  useQueries.setState((state) =>
    state.character === character ? { queries: [...state.queries.filter(({ id }) => !ids.has(id)), ...added] } : {},
  );
}

/** Shows the edits at once and saves them. Gives the edits that would take them back. */
function apply(edits: QueryEdit[]): QueryEdit[] {
  const { character = '', queries } = useQueries.getState();
  const byId = new Map(edits.map((edit) => [edit.id, edit]));
  sinceRead?.push(edits);
  useQueries.setState({ queries: withEdits(queries, edits) });
  save(() =>
    call('queries.edit', { character, edits }).catch((error: unknown) => {
      refreshQueries(character).catch(() => undefined);
      throw error;
    }),
  );
  return queries
    .filter(({ id }) => byId.has(id))
    .map((query) => {
      const edit = byId.get(query.id)!;
      const fields = [...Object.keys(edit), ...(edit.kind ? ['response'] : [])] as (keyof QueryEdit)[];
      return Object.fromEntries(fields.map((field) => [field, query[field] ?? null])) as QueryEdit;
    });
}

export function editQueries(edits: QueryEdit[]): void {
  const back = apply(edits);
  useQueries.setState(({ undoSteps }) => ({ undoSteps: [...undoSteps, back] }));
}

export function undo(): void {
  const { undoSteps } = useQueries.getState();
  const back = undoSteps.at(-1);
  if (!back) return;
  apply(back);
  useQueries.setState({ undoSteps: undoSteps.slice(0, -1), cursor: back[0]?.id });
}
