import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { listFolder, withLock } from './files';
import { VectorDocument, type WithVectors } from './vector-document';

/** A folder of things that are fitted once for each model. */
export class FittedShelf<Data extends { vectors: string }> {
  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodType<Data>,
  ) {}

  /** A damaged one is passed over: it can be fitted again. */
  async all(): Promise<WithVectors<Data>[]> {
    const names = await listFolder(this.folder, '.json');
    const read = await Promise.all(
      names.map((name) =>
        this.document(name)
          .readWithVectors()
          .catch(() => null),
      ),
    );
    return read.filter((one) => one !== null);
  }

  async save(name: string, record: Omit<Data, 'vectors'>, floats: Float32Array): Promise<Data> {
    const document = this.document(`${name}.json`);
    return withLock(this.folder, async () => {
      await rm(document.path, { force: true });
      return document.replace(floats, () => record);
    });
  }

  private document(name: string): VectorDocument<Data> {
    return new VectorDocument(join(this.folder, name), this.schema);
  }
}
