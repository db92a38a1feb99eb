import { z } from 'zod';

/** A file on its way in or out. The renderer has no paths, so files travel whole. */
export const fileSchema = z.object({ name: z.string(), base64: z.string() });
export type UploadedFile = z.infer<typeof fileSchema>;

const batchLength = 16 * 2 ** 20;

/** Reads files in batches of bounded size, so that a large import needs little memory. A large file goes alone. */
export async function* inBatches<Source>(
  sources: Source[],
  read: (source: Source) => Promise<UploadedFile>,
  onUnreadable: (source: Source, error: unknown) => void,
): AsyncGenerator<UploadedFile[]> {
  let batch: UploadedFile[] = [];
  for (const source of sources) {
    const file = await read(source).catch((error: unknown) => onUnreadable(source, error));
    if (!file) continue;
    if (batch.length > 0 && [...batch, file].reduce((sum, { base64 }) => sum + base64.length, 0) > batchLength) {
      yield batch;
      batch = [];
    }
    batch.push(file);
  }
  if (batch.length > 0) yield batch;
}
