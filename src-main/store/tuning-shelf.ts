import { join } from 'node:path';
import { methods, tuningSchema, type Method, type TuningRecord } from '../contract/tunings';
import type { Locked } from './files';
import { VectorDocument, type WithVectors } from './vector-document';

/** One character's tunings on one model: at most one for each method. */
export class TuningShelf {
  constructor(
    private readonly folder: string,
    private readonly locked: Locked,
  ) {}

  /** Without a method, the one made last. */
  async find(method?: Method): Promise<TuningRecord | null> {
    const records = await Promise.all((method ? [method] : methods).map((one) => this.document(one).read()));
    return records.reduce(
      (latest, record) => (record && record.madeAt > (latest?.madeAt ?? '') ? record : latest),
      null,
    );
  }

  async findById(id: string): Promise<TuningRecord | undefined> {
    return (await Promise.all(methods.map((one) => this.find(one)))).find((record) => record?.id === id) ?? undefined;
  }

  async load(method?: Method): Promise<WithVectors<TuningRecord> | null> {
    const chosen = method ?? (await this.find())?.gate.method;
    return chosen ? this.document(chosen).readWithVectors() : null;
  }

  async save(
    method: Method,
    floats: Float32Array,
    make: (previous: TuningRecord | null) => Omit<TuningRecord, 'vectors'>,
  ): Promise<TuningRecord> {
    return this.locked(() => this.document(method).replace(floats, make));
  }

  async adjust(known: TuningRecord, change: (current: TuningRecord) => TuningRecord): Promise<TuningRecord> {
    return this.locked(() => this.document(known.gate.method).update((current) => change(current ?? known)));
  }

  private document(method: Method): VectorDocument<TuningRecord> {
    return new VectorDocument(join(this.folder, `${method}.json`), tuningSchema);
  }
}
