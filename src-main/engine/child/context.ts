import { isDeepStrictEqual } from 'node:util';
import koffi from 'koffi';
import { OffbookError } from '../../contract/errors';
import type { Steering } from '../protocol';
import { rowsForAllLayers } from '../steering';
import type { Backend } from './backend';
import type { Batch, Bindings } from './bindings';
import type { Model } from './model';
import { evalCallback, type Pointer } from './structs';

/** Tokens per decode. Small enough that a turn never waits long behind a job, large enough to run at full speed. */
export const batchSize = 256;

/** One token of a batch. Prompts that agree up to here share it. */
export interface Row {
  token: number;
  position: number;
  sequences: number[];
  wantsLogits: boolean;
}

/** llama.cpp first asks whether a tensor is wanted, then shows it; answering false to that ends the pass. */
export type TensorObserver = (tensor: Pointer, ask: boolean) => boolean;

export interface DecodeOptions {
  steering?: Steering;
  observer?: TensorObserver;
}

/** Owns the llama.cpp context: its cache cells, sequences and control vector. */
export class Context {
  readonly api: Bindings;
  /** Each sequence of a recurrent model costs a whole state, so it gets fewer. */
  readonly sequenceCount: number;
  capacity = 0;
  decodedTokens = 0;
  private native: Pointer | null = null;
  private readonly batch: Batch;
  private readonly callback: Pointer;
  private observer: TensorObserver | undefined;
  private steering: Steering | undefined;

  constructor(
    readonly backend: Backend,
    readonly model: Model,
    private readonly smallestCapacity = 2048,
  ) {
    this.api = backend.api;
    this.sequenceCount = model.recurrent ? 16 : 48;
    this.batch = this.api.newBatch(batchSize, 0, this.sequenceCount);
    const observe: TensorObserver = (tensor, ask) => this.observer?.(tensor, ask) ?? false;
    this.callback = koffi.register(observe, evalCallback);
  }

  /** Replaces the context by an empty one with at least this many cells. It starts small, as cells are costly. */
  resize(cells: number): void {
    const { api, backend } = this;
    if (this.native) api.freeContext(this.native);
    const capacity = cells <= this.smallestCapacity ? this.smallestCapacity : 2 ** Math.ceil(Math.log2(cells));
    this.steering = undefined;
    this.native = api.newContext(this.model.handle, {
      ...api.contextDefaults(),
      n_ctx: capacity,
      n_batch: batchSize,
      n_ubatch: batchSize,
      n_seq_max: this.sequenceCount,
      n_threads: backend.threads,
      n_threads_batch: backend.threads,
      kv_unified: true,
      cb_eval: this.callback,
    });
    this.capacity = this.native ? capacity : 0;
    api.attachThreads(this.handle, backend.threadPool, null);
    if (this.model.adapter && api.setAdapters(this.handle, [this.model.adapter], 1, [1]) !== 0) {
      throw new OffbookError('engine', 'llama.cpp could not apply the LoRA adapter. Free some memory and try again.');
    }
  }

  get handle(): Pointer {
    if (this.native) return this.native;
    throw new OffbookError('engine', 'There is not enough memory for this prompt. Use a smaller model.');
  }

  /** Returns false, having changed nothing, when the cache has no room for the rows. */
  decode(rows: Row[], { steering, observer }: DecodeOptions): boolean {
    this.steer(steering);
    const { batch } = this;
    const column = (value: (row: Row) => number): number[] => rows.map(value);
    koffi.encode(
      batch.token,
      'int32',
      column((row) => row.token),
      rows.length,
    );
    koffi.encode(
      batch.pos,
      'int32',
      column((row) => row.position),
      rows.length,
    );
    koffi.encode(
      batch.n_seq_id,
      'int32',
      column((row) => row.sequences.length),
      rows.length,
    );
    koffi.encode(
      batch.logits,
      'int8',
      column((row) => Number(row.wantsLogits)),
      rows.length,
    );
    for (const [index, { sequences }] of rows.entries()) {
      const list = koffi.decode(batch.seq_id, index * koffi.sizeof('void *'), 'void *') as Pointer;
      koffi.encode(list, 'int32', sequences, sequences.length);
    }

    this.observer = observer;
    const status = this.api.decode(this.handle, { ...batch, n_tokens: rows.length });
    this.observer = undefined;
    if (status === 1) return false;
    if (status !== 0) throw new OffbookError('engine', `llama.cpp could not decode (status ${status}). Try again.`);
    this.decodedTokens += rows.length;
    return true;
  }

  /** llama.cpp's own memory, valid until the next decode. */
  logitsInPlace(row: number): Float32Array {
    const bytes = this.model.vocabulary.size * Float32Array.BYTES_PER_ELEMENT;
    return new Float32Array(koffi.view(this.api.logits(this.handle, row), bytes));
  }

  copy(from: number, to: number, length: number): void {
    this.api.copySequence(this.api.memory(this.handle), from, to, 0, length);
  }

  clear(sequence: number, from = 0): void {
    this.api.removeSequence(this.api.memory(this.handle), sequence, from, -1);
  }

  savedSize(sequence: number): number {
    return this.api.sequenceSize(this.handle, sequence);
  }

  save(sequence: number): Buffer {
    const state = Buffer.allocUnsafeSlow(this.savedSize(sequence));
    this.api.saveSequence(this.handle, state, state.length, sequence);
    return state;
  }

  /** Returns false when the cache has no room for it. */
  restore(sequence: number, state: Buffer): boolean {
    return this.api.restoreSequence(this.handle, state, state.length, sequence) > 0;
  }

  /** The control vector belongs to the context, so every decode says which it wants. */
  private steer(steering: Steering | undefined): void {
    if (isDeepStrictEqual(steering, this.steering)) return;
    const { layers, width } = this.model.info;
    if (steering) {
      if (
        steering.vectors.length !== steering.layers.length * width ||
        steering.layers.some((n) => n < 1 || n >= layers)
      ) {
        throw new OffbookError('model', `Steering needs vectors of width ${width} on layers 1 to ${layers - 1}.`);
      }
      // llama.cpp keeps whatever an earlier vector left in layers that are not sent, so all are.
      const all = rowsForAllLayers(steering, this.model.info);
      const [first, last] = [Math.min(...steering.layers), Math.max(...steering.layers)];
      if (this.api.setControlVector(this.handle, all, all.length, width, first, last) !== 0) {
        throw new OffbookError('engine', 'llama.cpp could not set the control vector. Free some memory and try again.');
      }
    } else {
      this.api.setControlVector(this.handle, null, 0, width, 0, 0);
    }
    this.steering = steering;
  }
}
