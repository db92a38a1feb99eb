import { open, stat } from 'node:fs/promises';
import { OffbookError } from '../contract/errors';
import { ifPresent } from '../store/files';

/** All the files of a model that is split as `name-00001-of-00003.gguf`, first part first. */
export function partsOf(path: string): string[] {
  const [, stem, count] = /^(.*)-\d{5}-of-(\d{5})\.gguf$/.exec(path) ?? [];
  if (!stem || !count) return [path];
  return Array.from({ length: Number(count) }, (_, n) => `${stem}-${String(n + 1).padStart(5, '0')}-of-${count}.gguf`);
}

/** Size and date of the model's files; nothing if one is missing. */
export async function stampOf(path: string): Promise<{ bytes: number; modifiedAt: number } | undefined> {
  const stamp = { bytes: 0, modifiedAt: 0 };
  for (const part of partsOf(path)) {
    const info = await ifPresent(stat(part));
    if (!info) return undefined;
    stamp.bytes += info.size;
    stamp.modifiedAt = Math.max(stamp.modifiedAt, Math.floor(info.mtimeMs));
  }
  return stamp;
}

export async function assertGguf(
  path: string,
  remedy = 'Name a .gguf file, or the folder that holds config.json.',
): Promise<void> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
  if (buffer.toString() !== 'GGUF') {
    throw new OffbookError('input', `${path} is not a GGUF file. ${remedy}`);
  }
}
