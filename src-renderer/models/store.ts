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

export async function refreshModels(wantedId = useModels.getState().selectedId): Promise<void> {
  const list = await call('models.list', {});
  const selectedId = (list.find(({ id }) => id === wantedId) ?? list.at(-1))?.id;
  if (selectedId) localStorage.setItem('model', selectedId);
  useModels.setState({ list, selectedId });
}
