import { mkdir, open, readdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { writeFile } from 'atomically';
import { lock } from 'proper-lockfile';
import { OffbookError } from '../contract/errors';

/** Gives `undefined` for a file or folder that does not exist; any other failure stays one. */
export async function ifPresent<Result>(reading: Promise<Result>): Promise<Result | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

export async function listFolder(path: string, suffix = ''): Promise<string[]> {
  const names = (await ifPresent(readdir(path))) ?? [];
  return names.filter((name) => name.endsWith(suffix) && !name.startsWith('.')).sort();
}

/** The file is on disk, whole, when this returns; after a crash it holds either its old or its new content. */
export async function writeDurably(path: string, content: string | Uint8Array): Promise<void> {
  // `atomically` syncs a temporary file and renames it, retrying while Windows has the target open.
  await writeFile(path, content);
  if (process.platform === 'win32') return;
  const folder = await open(dirname(path), 'r');
  await folder.sync().finally(() => folder.close());
}

export function floatBytes(values: Float32Array): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

export async function readFloats(path: string): Promise<Float32Array> {
  const bytes = await readFile(path);
  // Copied, because a buffer from Node's pool need not be aligned.
  return new Float32Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 2);
}

/** Runs `work` while no other Offbook process or call holds this folder. A dead holder is passed over in 10 s. */
export async function withLock<Result>(folder: string, work: () => Promise<Result>, patience = 30): Promise<Result> {
  await mkdir(folder, { recursive: true });
  const release = await lock(folder, {
    lockfilePath: `${folder}/.offbook-lock`,
    retries: { retries: patience * 20, factor: 1, minTimeout: 35, randomize: true },
    // A laptop that slept has not lost its lock to anyone; the default would end the process.
    onCompromised: () => undefined,
  }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ELOCKED') throw error;
    throw new OffbookError('storage', `Another Offbook is still writing to ${folder}. Try again when it has finished.`);
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

/** Runs work while holding the workspace's lock. */
export type Locked = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Enough to hide the wait for each sync, and well within any limit on open files. */
export const filesAtOnce = 16;
