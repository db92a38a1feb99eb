import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { z } from 'zod';
import { OffbookError } from '../contract/errors';
import { digest } from './digest';
import { Document } from './document';
import { floatBytes, ifPresent, listFolder, readFloats, writeDurably } from './files';

export interface WithVectors<Data> {
  record: Data;
  floats: Float32Array;
}

/** A JSON file that names a file of little-endian floats beside it. That name holds a digest of the floats. */
export class VectorDocument<Data extends { vectors: string }> extends Document<Data> {
  private readonly stem: string;

  constructor(path: string, schema: z.ZodType<Data>, remedy?: string) {
    super(path, schema, remedy);
    this.stem = basename(path, '.json');
  }

  async readWithVectors(): Promise<WithVectors<Data> | null> {
    // Another process may replace the pair between the two reads, once.
    for (let attempt = 0; attempt < 2; attempt++) {
      const record = await this.read();
      if (!record) return null;
      const floats = await ifPresent(readFloats(join(dirname(this.path), record.vectors)));
      if (floats && this.nameFor(floats) === record.vectors) return { record, floats };
    }
    throw new OffbookError(
      'storage',
      `The vectors of ${this.path} are missing or damaged. ${this.remedy ?? 'Tune again to remake them.'}`,
    );
  }

  /** The caller holds the lock. Vectors are written first and removed last, so a crash leaves a whole pair. */
  async replace(floats: Float32Array, make: (previous: Data | null) => Omit<Data, 'vectors'>): Promise<Data> {
    const folder = dirname(this.path);
    const vectors = this.nameFor(floats);
    await writeDurably(join(folder, vectors), floatBytes(floats));
    const record = await this.update((previous) => ({ ...make(previous), vectors }) as Data);
    for (const name of await listFolder(folder, '.f32')) {
      if (name !== vectors && name.slice(0, name.lastIndexOf('+')) === this.stem) await rm(join(folder, name));
    }
    return record;
  }

  private nameFor(floats: Float32Array): string {
    return `${this.stem}+${digest(floatBytes(floats), 10)}.f32`;
  }
}
