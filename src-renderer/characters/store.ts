import { create } from 'zustand';
import type { CallOutput } from '../../src-main/contract/calls';
import { call } from '../api';
import { readSettled } from '../saving';

export type Tab = 'Character' | 'Queries' | 'Roles' | 'Chat' | 'Scores' | 'Export';

interface CharacterState {
  /** Absent until it has been read. */
  list?: CallOutput<'characters.list'>;
  deleted: CallOutput<'characters.deleted'>;
  selectedId?: string;
  selected?: CallOutput<'characters.describe'>;
  tab: Tab;
}

export const useCharacters = create<CharacterState>(() => ({
  deleted: [],
  selectedId: localStorage.getItem('character') ?? undefined,
  tab: (localStorage.getItem('tab') as Tab | null) ?? 'Chat',
}));

let latestRefresh = 0;

export async function refreshCharacters(wantedId?: string): Promise<void> {
  const refresh = ++latestRefresh;
  if (wantedId) useCharacters.setState({ selectedId: wantedId });
  const [all, deleted] = await readSettled(() =>
    Promise.all([call('characters.list', {}), call('characters.deleted', {})]),
  );
  if (refresh !== latestRefresh) return;
  const list = all.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  const selectedId = (list.find(({ id }) => id === useCharacters.getState().selectedId) ?? list[0])?.id;
  useCharacters.setState(({ selected }) => ({
    list,
    deleted,
    selectedId,
    selected: selected?.id === selectedId ? selected : undefined,
  }));
  if (!selectedId) return;
  localStorage.setItem('character', selectedId);
  const selected = await call('characters.describe', { character: selectedId });
  if (useCharacters.getState().selectedId === selected.id) useCharacters.setState({ selected });
}
