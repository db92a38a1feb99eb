import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { packageRoot } from '../../src-main/store/locations';

/** Kept between runs, so that the model is fetched once. */
export const testCache = envPaths('offbook-tests', { suffix: '' }).cache;
export const sharedModels = join(testCache, 'models');

export const fixture = (name) => join(packageRoot, 'fixtures', name);
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** Other people's data, which lies beside the checkout where there is any. */
export function sharedData(name) {
  const path = join(packageRoot, '..', 'shared', 'data', name);
  return existsSync(path) ? path : undefined;
}

/** Call at the top of a test file, with its `afterAll`. */
export function scratchFolders(afterAll) {
  const root = mkdtempSync(join(tmpdir(), 'offbook-'));
  afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  return () => mkdtempSync(join(root, 'test-'));
}
