import { create } from 'zustand';
import type { CallOutput } from '../../src-main/contract/calls';
import { call } from '../api';

interface CharacterState {
  list: CallOutput<'characters.list'>;
  selectedId?: string;
  selected?: CallOutput<'characters.describe'>;
}

export const useCharacters = create<CharacterState>(() => ({
  list: [],
  selectedId: localStorage.getItem('character') ?? undefined,
}));

export async function refreshCharacters(wantedId = useCharacters.getState().selectedId): Promise<void> {
  const list = await call('characters.list', {});
  const selectedId = (list.find(({ id }) => id === wantedId) ?? list[0])?.id;
  useCharacters.setState(({ selected }) => ({
    list,
    selectedId,
    selected: selected?.id === selectedId ? selected : undefined,
  }));
  if (!selectedId) return;
  localStorage.setItem('character', selectedId);
  const selected = await call('characters.describe', { character: selectedId });
  if (useCharacters.getState().selectedId === selected.id) useCharacters.setState({ selected });
}
