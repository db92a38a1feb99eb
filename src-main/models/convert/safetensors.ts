import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { largestInputBytes } from '../../contract/limits';
import { OffbookError } from '../../contract/errors';
import { checkShape, parseJson } from '../../store/input-files';
import { byteSize, tensorTypes, type Tensor, type TensorType } from './gguf-writer';
import { cannotConvert } from './refusal';

const size = z.number().int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) });

/** Lists the tensors of one file; their data is read only when asked for. */
export async function readSafetensors(path: string): Promise<Tensor[]> {
  const range = (start: number, end: number): AsyncIterable<Uint8Array> =>
    createReadStream(path, { start, end: end - 1, highWaterMark: 4 * 2 ** 20 });
  const damaged = new OffbookError('model', `${path} is cut short or is not a safetensors file. Get it again.`);
  const fileSize = (await stat(path)).size;
  if (fileSize < 10) throw damaged;
  const dataStart = 8 + Number((await buffer(range(0, 8))).readBigUInt64LE());
  if (dataStart < 10 || dataStart > Math.min(fileSize, largestInputBytes)) throw damaged;

  const what = 'a safetensors file';
  const header = checkShape(
    z.record(z.string(), z.unknown()),
    parseJson(await buffer(range(8, dataStart)), path),
    path,
    what,
  );
  return Object.entries(header)
    .filter(([name]) => name !== '__metadata__')
    .map(([name, value]) => {
      const { dtype, shape, data_offsets: offsets } = checkShape(entrySchema, value, path, what);
      if (!Object.hasOwn(tensorTypes, dtype)) throw cannotConvert(`${name} is stored as ${dtype}, not as plain floats`);
      const [start, end] = [dataStart + offsets[0], dataStart + offsets[1]];
      const tensor = { name, shape, type: dtype as TensorType, data: () => range(start, end) };
      if (end > fileSize || end - start !== byteSize(tensor)) throw damaged;
      return tensor;
    });
}
