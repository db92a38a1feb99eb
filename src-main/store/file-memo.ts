import { stat } from 'node:fs/promises';
import { ifPresent } from './files';

/** Remembers what was made of each file until the file changes, whichever process changes it. */
export class FileMemo<Value> {
  private readonly known = new Map<string, { stamp: string; value: Value }>();

  async get(path: string, load: () => Promise<Value>): Promise<Value> {
    const info = await ifPresent(stat(path, { bigint: true }));
    const stamp = [info?.ino, info?.size, info?.mtimeNs, info?.ctimeNs].join();
    const known = this.known.get(path);
    if (known?.stamp === stamp) return known.value;
    const value = await load();
    this.known.set(path, { stamp, value });
    return value;
  }
}
