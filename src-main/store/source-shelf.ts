import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { digest } from './digest';
import { Document } from './document';
import { ifPresent, listFolder, writeDurably, type Locked } from './files';

const sourceFile = z.object({
  title: z.string(),
  /** Where each passage starts that gave an event, so that an event which the author deleted stays deleted. */
  read: z.array(z.number()),
});
export type SourceRecord = z.infer<typeof sourceFile>;

export interface Source extends SourceRecord {
  id: string;
  text: string;
}

/** The books and notes that one character's events were drawn from. */
export class SourceShelf {
  constructor(
    private readonly folder: string,
    private readonly locked: Locked,
  ) {}

  async add(title: string, text: string): Promise<Source> {
    const id = digest(text, 10);
    const record = await this.locked(async () => {
      await writeDurably(join(this.folder, `${id}.txt`), text);
      return this.document(id).update((known) => known ?? { title, read: [] });
    });
    return { id, text, ...record };
  }

  async ids(): Promise<string[]> {
    return (await listFolder(this.folder, '.json')).map((name) => name.slice(0, -'.json'.length));
  }

  async find(id: string): Promise<Source | undefined> {
    const record = await this.document(id).read();
    const text = record && (await ifPresent(readFile(join(this.folder, `${id}.txt`), 'utf8')));
    // Git may have checked the text out with other line ends, which would move every place.
    return record && text ? { id, text: text.replaceAll('\r\n', '\n'), ...record } : undefined;
  }

  async markRead({ id, title }: Source, starts: number[]): Promise<void> {
    await this.locked(() =>
      this.document(id).update((known) => ({
        title,
        read: [...new Set([...(known?.read ?? []), ...starts])].sort((a, b) => a - b),
      })),
    );
  }

  private document(id: string): Document<SourceRecord> {
    return new Document(join(this.folder, `${id}.json`), sourceFile);
  }
}
