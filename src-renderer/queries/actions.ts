import { create } from 'zustand';
import type { CallInput } from '../../src-main/contract/calls';
import type { Kind } from '../../src-main/contract/queries';
import { call } from '../api';
import { importCards } from '../characters/actions';
import { download, readFile } from '../files';
import { obtainModel, runJob } from '../jobs/store';
import { firstChoice, type ModelChoice } from '../models/ModelChoices';
import { chosenServer, rememberServer } from '../models/server';
import { useModels } from '../models/store';
import { save } from '../saving';
import { select } from '../selection';
import { notify } from '../ui/notices';
import { showAdded, useQueries } from './store';

export const queryFiles = '.json,.jsonl,.csv,.tsv';
export const sourceFiles = '.txt,.md,.markdown,.epub';

interface WriterState {
  choice?: ModelChoice;
  useServer: boolean;

  orders: Record<string, Order | undefined>;
}

/** What to write for one character. It outlives the job, so that a stopped one carries on as it was. */
interface Order extends Pick<CallInput<'queries.generate'>, 'count' | 'passages' | 'era'> {
  source?: File;
  /** Why the last writing fell short. */
  notes?: string[];
}

export const useWriter = create<WriterState>(() => ({
  useServer: false,

  orders: {},
}));

export function changeOrder(character: string, changes: Order): void {
  useWriter.setState(({ orders }) => ({ orders: { ...orders, [character]: { ...orders[character], ...changes } } }));
}

/** Fills the character's order, or with `like` writes a few more like that query. */
export function writeQueries(character: string, like?: string): Promise<boolean> {
  const { source: book, count, passages, era } = (!like && useWriter.getState().orders[character]) || {};
  const { choice = firstChoice(useModels.getState().selectedId), useServer } = useWriter.getState();
  return runJob(async (options) => {
    const writer = useServer ? chosenServer() : { model: await obtainModel(choice, options) };
    const input = {
      count,
      passages,
      era,
      like,
      character,
      ...writer,
      source: book && (await readFile(book)),
    };
    const { added, events, notes } = await call('queries.generate', input, {
      signal: options.signal,
      onEvent: (event) => ('queries' in event ? showAdded(character, event.queries) : options.onEvent(event)),
    });
    if (!like) changeOrder(character, { notes, count: undefined });
    notify(`Wrote ${added} queries${events > 0 ? `, and added ${events} events to the lore` : ''}.`);
    if (!useServer) return writer.model;
    rememberServer();
    return undefined;
  });
}

export function importQueries(character: string, files: File[]): void {
  for (const file of files) {
    save(async () => {
      const { added, updated } = await call('queries.import', { character, file: await readFile(file) });
      notify(`${file.name}: ${added.toLocaleString()} queries added${updated > 0 ? `, ${updated} updated` : ''}.`);
      useQueries.setState({ panel: 'query' });
      void select({});
    });
  }
}

export function exportQueries(character: string, options: Omit<CallInput<'queries.export'>, 'character'>): void {
  save(async () => download(await call('queries.export', { character, ...options })));
}

export function addQuery(character: string, question: string, kind: Kind): void {
  save(async () => {
    const query = await call('queries.add', { character, question, kind });
    showAdded(character, [query]);
    useQueries.setState(({ undoSteps }) => ({
      cursor: query.id,
      panel: 'query',
      undoSteps: [...undoSteps, [{ id: query.id, review: 'rejected' }]],
    }));
  });
}

/** Sends each dropped file where its type belongs. */
export function takeFiles(character: string, files: File[]): void {
  const among = (types: string): File[] =>
    files.filter(({ name }) => types.split(',').some((type) => name.toLowerCase().endsWith(type)));
  const [queries, sources] = [among(queryFiles), among(sourceFiles)];
  const cards = files.filter((file) => !queries.includes(file) && !sources.includes(file));
  importQueries(character, queries);
  if (sources[0]) {
    changeOrder(character, { source: sources[0] });
    useQueries.setState({ panel: 'write' });
  }
  if (cards.length > 0) importCards(cards);
}
