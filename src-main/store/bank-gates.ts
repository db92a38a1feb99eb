import { join } from 'node:path';
import { z } from 'zod';
import { tuningSchema } from '../contract/tunings';
import { FittedShelf } from './fitted-shelf';
import { packageRoot } from './locations';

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

export const bankGatesIn = (folder: string): FittedShelf<BankGateRecord> =>
  new FittedShelf(join(folder, 'gates'), bankGateSchema);
export const shippedGates = bankGatesIn(join(packageRoot, 'resources'));
