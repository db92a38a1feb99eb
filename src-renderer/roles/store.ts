import { create } from 'zustand';
import type { CallOutput } from '../../src-main/contract/calls';
import type { Mix } from '../../src-main/contract/roles';
import { call } from '../api';
import { useModels } from '../models/store';
import { readSettled, save } from '../saving';

interface RoleState extends CallOutput<'roles.list'> {
  /** Whose mix this is; absent until it has been read. */
  character?: string;
  mix: Mix;
  selectedId?: string;
}

export const useRoles = create<RoleState>(() => ({ roles: [], suggestions: [], mix: [] }));

export const playsRoles = ({ mix }: RoleState): boolean => mix.some(({ strength }) => strength > 0);

let latestRefresh = 0;

export async function refreshRoles(character: string): Promise<void> {
  const refresh = ++latestRefresh;
  const model = useModels.getState().selectedId;
  const [list, mix] = await readSettled(() =>
    Promise.all([call('roles.list', { model }), call('roles.mix', { character })]),
  );
  if (refresh === latestRefresh) useRoles.setState({ ...list, mix, character });
}

const unsaved = new Map<string, number | null>();

/** Shows the change at once. Moves made while a save is under way are merged into the next. Null takes the role away. */
export function giveRole(character: string, role: string, strength: number | null): void {
  useRoles.setState(({ mix }) => {
    const others = mix.filter((taken) => taken.role !== role);
    return {
      mix: (strength === null ? others : [...others, { role, strength }]).sort((a, b) => (a.role < b.role ? -1 : 1)),
    };
  });
  const key = `${character} ${role}`;
  unsaved.set(key, strength);
  save(async () => {
    const latest = unsaved.get(key);
    unsaved.delete(key);
    if (latest !== undefined) await call('roles.give', { character, role, strength: latest });
  });
}
