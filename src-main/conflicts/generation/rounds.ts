import { setTimeout as sleep } from 'node:timers/promises';
import { speaksEnglish } from '../../characters/character';
import { longestMessage } from '../../contract/limits';
import type { Kind, Query } from '../../contract/queries';
import type { Dropped } from '../../contract/writing';
import type { QueryShelf } from '../../store/query-shelf';
import { Drop } from '../../writing/drop';
import { addQueries } from '../conflict-set';
import { queryId, type UnplacedQuery } from '../query-id';
import type { Attempt, Desk } from './attempts';
import { inCardLanguage } from './rewording';

/** Attempts of each kind in a round. The first is small, so that queries show early; later ones batch better. */
const roundSizes = { first: 3, later: 24 };
const gatherMilliseconds = 100;
/** After so many of a kind are dropped in a row, the writer is not up to it, and a large card could keep it busy for days. */
const patience = 72;

export interface Order {
  kind: Kind;
  /** How many more are wanted. It counts down. */
  wanted: number;
  attempts: Iterator<Attempt>;
}

export interface RoundListener {
  signal: AbortSignal;
  onAdded: (queries: Query[]) => void;
  onDropped: (dropped: Dropped) => void;
}

function take(attempts: Iterator<Attempt>, count: number): Attempt[] {
  const taken = [];
  for (let next; taken.length < count && !(next = attempts.next()).done;) taken.push(next.value);
  return taken;
}

/** Runs attempts in rounds, saving queries as they come, until every order is filled or has nothing left to try. */
export async function fillOrders(
  desk: Desk,
  shelf: QueryShelf,
  orders: Order[],
  listener: RoundListener,
): Promise<void> {
  const existing = await shelf.read();
  // What an earlier run wrote comes up again, which is how a job resumes. That is no duplicate to report.
  const earlier = new Set(existing.filter(({ written }) => written).map(({ id }) => id));
  const known = new Set(existing.flatMap((query) => [query.id, queryId(query)]));
  const english = speaksEnglish(desk.character);

  const dropsInRow = new Map<Kind, number>();
  const run = async (kind: Kind, attempt: Attempt): Promise<UnplacedQuery | undefined> => {
    try {
      const raw = await attempt();
      const draft = raw && !english ? await inCardLanguage(desk, raw) : raw;
      if (draft && (!draft.question || draft.question.length > longestMessage))
        throw new Drop('format', draft.question);
      if (draft) dropsInRow.delete(kind);
      return draft && { ...draft, kind, id: queryId(draft) };
    } catch (error) {
      if (!(error instanceof Drop)) throw error;
      dropsInRow.set(kind, (dropsInRow.get(kind) ?? 0) + 1);
      return void listener.onDropped({ kind, text: error.text, reason: error.reason });
    }
  };

  const unsaved: UnplacedQuery[] = [];
  const keep = async (order: Order, query: UnplacedQuery | undefined): Promise<void> => {
    if (!query || order.wanted <= 0 || earlier.has(query.id)) return;
    if (known.has(query.id)) return listener.onDropped({ kind: query.kind, text: query.question, reason: 'duplicate' });
    known.add(query.id);
    order.wanted--;
    if (unsaved.push(query) > 1) return;
    // The first of a batch waits for the others, and saves them all in one file.
    await sleep(gatherMilliseconds);
    listener.onAdded(await addQueries(shelf, desk.character, unsaved.splice(0)));
  };

  for (let size = roundSizes.first; ; size = roundSizes.later) {
    listener.signal.throwIfAborted();
    const open = orders.filter(({ kind, wanted }) => wanted > 0 && (dropsInRow.get(kind) ?? 0) < patience);
    const round = open.flatMap((order) => {
      const results = take(order.attempts, Math.min(size, order.wanted * 2 + 3)).map((attempt) =>
        run(order.kind, attempt),
      );
      // They are kept in order, so that which ones make the count does not depend on which finished first.
      return results.map(async (_, n) => keep(order, (await Promise.all(results.slice(0, n + 1)))[n]));
    });
    if (round.length === 0) return;
    await Promise.all(round);
  }
}
