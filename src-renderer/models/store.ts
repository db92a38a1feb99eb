import { create } from 'zustand';
import type { ModelRecord } from '../../src-main/contract/models';
import { call } from '../api';

interface ModelState {
  list: ModelRecord[];
  selectedId?: string;
}

export const useModels = create<ModelState>(() => ({
  list: [],
  selectedId: localStorage.getItem('model') ?? undefined,
}));

/** Kept apart from the store, so that a refresh which began earlier cannot undo a later choice. */
let wantedId = useModels.getState().selectedId;

export async function refreshModels(chosenId?: string): Promise<void> {
  wantedId = chosenId ?? wantedId;
  const list = await call('models.list', {});
  const selectedId = (list.find(({ id }) => id === wantedId) ?? list.at(-1))?.id;
  wantedId ??= selectedId;
  if (selectedId) localStorage.setItem('model', selectedId);
  useModels.setState({ list, selectedId });
}
