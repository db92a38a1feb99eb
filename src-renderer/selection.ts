import { call } from './api';
import { refreshCharacters, useCharacters, type Tab } from './characters/store';
import { hasUnsavedCards, refreshEditor } from './editor/store';
import { refreshModels, useModels } from './models/store';
import { refreshQueries } from './queries/store';
import { refreshRoles } from './roles/store';
import { isSaving } from './saving';
import { refreshScores } from './scores/store';
import { refreshTuning } from './tuning/store';
import { notifyFailure } from './ui/notices';

/** Switches character, model or tab, and reads all that is shown again. */
export async function select({
  character,
  model,
  tab,
}: {
  character?: string;
  model?: string;
  tab?: Tab;
}): Promise<void> {
  if (tab) {
    localStorage.setItem('tab', tab);
    useCharacters.setState({ tab });
  }
  try {
    await Promise.all([refreshCharacters(character), refreshModels(model)]);
    const { selectedId, tab: shown } = useCharacters.getState();
    if (shown !== 'Character' && shown !== 'Queries') await refreshTuning(selectedId, useModels.getState().selectedId);
    const refresh = {
      Character: refreshEditor,
      Queries: refreshQueries,
      Roles: refreshRoles,
      Chat: refreshRoles,
      Scores: refreshScores,
      Export: undefined,
    }[shown];
    if (selectedId && selectedId === useCharacters.getState().selectedId) await refresh?.(selectedId);
  } catch (error) {
    notifyFailure(error);
  }
}

export async function openStudio(): Promise<void> {
  await call('characters.addSample', {}).catch(notifyFailure);
  await select({});
  // The command line or git may have changed the workspace meanwhile.
  window.addEventListener('focus', () => void select({}));
  window.addEventListener('beforeunload', (event) => {
    // Some fields save when they are left.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (isSaving() || hasUnsavedCards()) event.preventDefault();
  });
}
