import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';

/** This file lies two folders down, both as a source and once built. */
export const packageRoot = fileURLToPath(new URL('../../', import.meta.url));

export function homeFolder(): string {
  return resolve(process.env.OFFBOOK_HOME || envPaths('offbook', { suffix: '' }).data);
}

export interface Locations {
  /** What the author wrote; fit for git. */
  workspace: string;
  models: string;
  /** All that can be computed again. */
  cache: string;
}

export function findLocations(workspace?: string): Locations {
  const home = homeFolder();
  return {
    workspace: resolve(workspace || join(home, 'workspace')),
    models: resolve(process.env.OFFBOOK_MODELS || join(home, 'models')),
    cache: join(home, 'cache'),
  };
}
