import { join } from 'node:path';
import { writeFile } from 'atomically';
import { floatBytes, ifPresent, readFloats } from './files';

/** Hidden states by the content that produced them. Losing one costs only time, so writes are not synced. */
export class StateCache {
  constructor(private readonly folder: string) {}

  /** A file of the wrong length was cut short by a crash, and counts as absent. */
  async read(key: string, length: number): Promise<Float32Array | undefined> {
    const states = await ifPresent(readFloats(this.path(key)));
    return states?.length === length ? states : undefined;
  }

  async write(key: string, states: Float32Array): Promise<void> {
    await writeFile(this.path(key), floatBytes(states), { fsync: false });
  }

  private path(key: string): string {
    return join(this.folder, 'states', key.slice(0, 2), `${key}.f32`);
  }
}
