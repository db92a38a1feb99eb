import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { GGUFValueType, serializeGgufMetadata, type GGUFTypedMetadata } from '@huggingface/gguf';

const alignment = 32;

export const tensorTypes = { F32: { id: 0, bytes: 4 }, F16: { id: 1, bytes: 2 }, BF16: { id: 30, bytes: 2 } } as const;
export type TensorType = keyof typeof tensorTypes;

export interface Tensor {
  name: string;
  /** Slowest-varying dimension first, as in PyTorch. */
  shape: number[];
  type: TensorType;
  data: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface MetadataValue {
  type: GGUFValueType;
  subType?: GGUFValueType;
  value: unknown;
}
export type Metadata = Record<string, MetadataValue>;

const scalar =
  <Value>(type: GGUFValueType) =>
  (value: Value): MetadataValue => ({ type, value });
const list =
  <Value>(subType: GGUFValueType) =>
  (value: Value[]): MetadataValue => ({ type: GGUFValueType.ARRAY, subType, value });

export const typed = {
  text: scalar<string>(GGUFValueType.STRING),
  count: scalar<number>(GGUFValueType.UINT32),
  float: scalar<number>(GGUFValueType.FLOAT32),
  flag: scalar<boolean>(GGUFValueType.BOOL),
  texts: list<string>(GGUFValueType.STRING),
  integers: list<number>(GGUFValueType.INT32),
  floats: list<number>(GGUFValueType.FLOAT32),
};

export function elementCount({ shape }: Pick<Tensor, 'shape'>): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function byteSize(tensor: Pick<Tensor, 'shape' | 'type'>): number {
  return elementCount(tensor) * tensorTypes[tensor.type].bytes;
}

function padding(length: number): Buffer {
  return Buffer.alloc((alignment - (length % alignment)) % alignment);
}

function header(metadata: Metadata, tensors: Tensor[]): Buffer {
  const counts = { version: { value: 3 }, tensor_count: { value: BigInt(tensors.length) } };
  // The library writes the metadata but not the tensor table, which follows with no padding between.
  const parts = [serializeGgufMetadata({ ...counts, ...metadata } as unknown as GGUFTypedMetadata, { alignment: 1 })];
  const u32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
  const u64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
  let offset = 0;
  for (const tensor of tensors) {
    const name = Buffer.from(tensor.name);
    parts.push(u64(name.length), name, u32(tensor.shape.length), ...tensor.shape.toReversed().map(u64));
    parts.push(u32(tensorTypes[tensor.type].id), u64(offset));
    offset += byteSize(tensor) + padding(byteSize(tensor)).length;
  }
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes, padding(bytes.length)]);
}

export async function* ggufPieces(
  metadata: Metadata,
  tensors: Tensor[],
  onWritten?: (bytes: number) => void,
): AsyncGenerator<Uint8Array> {
  yield header(metadata, tensors);
  let written = 0;
  for (const tensor of tensors) {
    yield* tensor.data();
    yield padding(byteSize(tensor));
    onWritten?.((written += byteSize(tensor)));
  }
}

/** Streams the file, so that memory does not grow with the model. */
export async function writeGguf(
  path: string,
  metadata: Metadata,
  tensors: Tensor[],
  { signal, onWritten }: { signal?: AbortSignal; onWritten?: (bytes: number) => void } = {},
): Promise<void> {
  await pipeline(ggufPieces(metadata, tensors, onWritten), createWriteStream(path), { signal });
}
