import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import type { z } from 'zod';
import { digest } from './digest';
import { floatBytes, ifPresent, readFloats } from './files';

/**
 * Hidden states and replies, by a digest of what produced them. Losing one costs only time, so writes are not
 * synced, and one that fails, on a full disk say, does not fail the job.
 */
export class ResultCache {
  constructor(readonly folder: string) {}

  /** A file of the wrong length was cut short by a crash, and counts as absent. */
  async readStates(key: string, length: number): Promise<Float32Array | undefined> {
    const states = await ifPresent(readFloats(this.path('states', `${key}.f32`)));
    return states?.length === length ? states : undefined;
  }

  async writeStates(key: string, states: Float32Array): Promise<void> {
    await this.write(this.path('states', `${key}.f32`), floatBytes(states));
  }

  async readReply(key: string): Promise<string | undefined> {
    return (await ifPresent(readFile(this.path('replies', `${key}.txt`), 'utf8'))) || undefined;
  }

  async writeReply(key: string, reply: string): Promise<void> {
    await this.write(this.path('replies', `${key}.txt`), reply);
  }

  /** Something small to look at later, such as a job's report. A damaged one counts as absent. */
  async readNote<Note>(about: unknown, schema: z.ZodType<Note>): Promise<Note | undefined> {
    return readFile(this.path('notes', `${digest(about)}.json`), 'utf8')
      .then((text) => schema.parse(JSON.parse(text)))
      .catch(() => undefined);
  }

  async writeNote(about: unknown, note: unknown): Promise<void> {
    await this.write(this.path('notes', `${digest(about)}.json`), JSON.stringify(note));
  }

  private async write(path: string, content: string | Uint8Array): Promise<void> {
    await writeFile(path, content, { fsync: false }).catch(() => undefined);
  }

  private path(section: string, name: string): string {
    return join(this.folder, section, name.slice(0, 2), name);
  }
}
