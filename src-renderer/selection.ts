import { call } from './api';
import { refreshCharacters, useCharacters } from './characters/store';
import { refreshModels, useModels } from './models/store';
import { refreshTuning } from './tuning/store';
import { notifyFailure } from './ui/notices';

/** Switches character or model, and reads all that is shown again. */
export async function select({ character, model }: { character?: string; model?: string }): Promise<void> {
  try {
    await Promise.all([refreshCharacters(character), refreshModels(model)]);
    await refreshTuning(useCharacters.getState().selectedId, useModels.getState().selectedId);
  } catch (error) {
    notifyFailure(error);
  }
}

export async function openStudio(): Promise<void> {
  await call('characters.addSample', {}).catch(notifyFailure);
  await select({});
  // The command line or git may have changed the workspace meanwhile.
  window.addEventListener('focus', () => void select({}));
}
