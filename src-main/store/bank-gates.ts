import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { tuningSchema } from '../contract/tunings';
import { listFolder, withLock } from './files';
import { packageRoot } from './locations';
import { VectorDocument, type WithVectors } from './vector-document';

const bankGateSchema = tuningSchema
  .pick({ model: true, gate: true, directionLayers: true, vectors: true, goodScores: true, scores: true })
  .extend({
    /** A digest of the bank and the prompts that it was fitted on. */
    inputs: z.string(),
    bank: tuningSchema.shape.bank.unwrap(),
    /** Its scores for a few of the bank's messages, by which another file can show that it is the same model. */
    checks: z.array(z.number()),
  });
export type BankGateRecord = z.infer<typeof bankGateSchema>;

/** A folder of gates fitted on the bank, one for each model. */
export class BankGateShelf {
  constructor(private readonly folder: string) {}

  /** A damaged one is passed over: it can be fitted again. */
  async all(): Promise<WithVectors<BankGateRecord>[]> {
    const names = await listFolder(this.folder, '.json');
    const gates = await Promise.all(
      names.map((name) =>
        this.document(name)
          .readWithVectors()
          .catch(() => null),
      ),
    );
    return gates.filter((gate) => gate !== null);
  }

  async save(name: string, record: Omit<BankGateRecord, 'vectors'>, floats: Float32Array): Promise<BankGateRecord> {
    const document = this.document(`${name}.json`);
    return withLock(this.folder, async () => {
      await rm(document.path, { force: true });
      return document.replace(floats, () => record);
    });
  }

  private document(name: string): VectorDocument<BankGateRecord> {
    return new VectorDocument(join(this.folder, name), bankGateSchema);
  }
}

export const shippedGates = new BankGateShelf(join(packageRoot, 'resources', 'gates'));
