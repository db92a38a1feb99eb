import { join } from 'node:path';
import { z } from 'zod';
import { tuningSchema } from '../contract/tunings';
import { FittedShelf } from './fitted-shelf';
import { packageRoot } from './locations';

const readoutSchema = tuningSchema.pick({ model: true, vectors: true }).extend({
  /** A digest of the prompts and grades that it was fitted on. */
  inputs: z.string(),
  /** For good questions, then for conflicts. Each dimension has a bias, and the values at which it gives 1 and 2. */
  heads: z.array(z.object({ biases: z.array(z.number()), cuts: z.array(z.array(z.number())) })).length(2),
});
export type ReadoutRecord = z.infer<typeof readoutSchema>;

export const readoutsIn = (folder: string): FittedShelf<ReadoutRecord> =>
  new FittedShelf(join(folder, 'readouts'), readoutSchema);
export const shippedReadouts = readoutsIn(join(packageRoot, 'resources'));
