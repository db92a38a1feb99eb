import { readFile } from 'node:fs/promises';
import { Low, type Adapter } from 'lowdb';
import { z } from 'zod';
import { describeIssue, OffbookError, toFailure } from '../contract/errors';
import { ifPresent, writeDurably } from './files';

export const formatVersion = 1;
const versioned = z.looseObject({ format: z.number().int().min(1) });

/** A lowdb adapter that checks what it reads, stamps a format version, and survives a crash. */
class DurableAdapter<Data extends object> implements Adapter<Data | null> {
  constructor(
    private readonly path: string,
    private readonly schema: z.ZodType<Data>,
    private readonly remedy = 'Mend it, or restore it from git or a backup.',
  ) {}

  async read(): Promise<Data | null> {
    const bytes = await ifPresent(readFile(this.path));
    if (!bytes) return null;
    const json = this.attempt(() =>
      versioned.parse(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes))),
    );
    if (json.format > formatVersion) {
      throw new OffbookError('storage', `${this.path} was saved by a newer Offbook. Update Offbook to open it.`);
    }
    return this.attempt(() => this.schema.parse(json));
  }

  async write(data: Data | null): Promise<void> {
    await writeDurably(this.path, `${JSON.stringify({ format: formatVersion, ...data }, null, 2)}\n`);
  }

  private attempt<Result>(parse: () => Result): Result {
    try {
      return parse();
    } catch (error) {
      const cause = error instanceof z.ZodError ? describeIssue(error) : toFailure(error).message.split('\n')[0];
      throw new OffbookError('storage', `${this.path} is damaged (${cause}). ${this.remedy}`);
    }
  }
}

/** One JSON file. Nothing is kept in memory, as another process may write it at any time. */
export class Document<Data extends object> {
  private readonly adapter: DurableAdapter<Data>;

  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<Data>,
    /** What to do if it is damaged. */
    protected readonly remedy?: string,
  ) {
    this.adapter = new DurableAdapter(path, schema, remedy);
  }

  async read(): Promise<Data | null> {
    return this.adapter.read();
  }

  /** The caller holds the lock. It reads first, so a damaged or newer file is never overwritten. */
  async update(change: (current: Data | null) => Data): Promise<Data> {
    const db = new Low<Data | null>(this.adapter, null);
    await db.read();
    // Parsing drops what does not belong and puts keys in the schema's order, which keeps diffs small.
    const data = this.schema.parse(change(db.data));
    db.data = data;
    await db.write();
    return data;
  }
}
