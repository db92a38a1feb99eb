import koffi from 'koffi';
import { OffbookError } from '../../contract/errors';
import type { Span } from '../protocol';
import type { Bindings } from './bindings';
import type { Context, Row, TensorObserver } from './context';
import { tensorHead, type Pointer, type TensorHead } from './structs';

/** Averages one prompt's hidden states over its spans, as they pass by in any number of batches. */
export class StateSums {
  /** [span][layer][width] */
  readonly states: Float32Array;
  private missing: number;

  constructor(
    readonly spans: Span[],
    private readonly layerCount: number,
    private readonly width: number,
  ) {
    this.states = new Float32Array(spans.length * layerCount * width);
    this.missing = layerCount * spans.reduce((sum, { start, end }) => sum + end - start, 0);
  }

  covers(position: number): boolean {
    return this.spans.some(({ start, end }) => start <= position && position < end);
  }

  add(position: number, layerIndex: number, state: Float32Array): void {
    const { states, width } = this;
    for (const [spanIndex, { start, end }] of this.spans.entries()) {
      if (position < start || position >= end) continue;
      const offset = (spanIndex * this.layerCount + layerIndex) * width;
      const share = 1 / (end - start);
      for (let i = 0; i < width; i++) states[offset + i]! += state[i]! * share;
      this.missing--;
    }
  }

  finish(): Float32Array {
    if (this.missing === 0) return this.states;
    throw new OffbookError('model', 'This architecture does not show its hidden states. Choose another model.');
  }
}

/** A tensor's rows, if they are plain floats of this width. */
export function readRows(api: Bindings, tensor: Pointer, width: number): Float32Array | undefined {
  const { type, ne, nb } = koffi.decode(tensor, tensorHead) as TensorHead;
  if (type !== 0 || ne[0] !== width || nb[1] !== width * 4 || !ne[1]) return undefined;
  // With a third dimension, as in Gemma 3n, the first slice is the residual stream.
  const values = new Float32Array(ne[1] * width);
  api.readTensor(tensor, values, 0, values.byteLength);
  return values;
}

export interface Reading {
  layers: number[];
  /** Skips the layers above the last one read, which spoils these tokens' cache cells. */
  stopEarly: boolean;
  sumsFor: (row: Row) => StateSums[];
}

/** Prepares one batch for reading, and returns the observer that feeds its states to the sums. */
export function readStates(context: Context, rows: Row[], { layers, stopEarly, sumsFor }: Reading): TensorObserver {
  const { api, model } = context;
  const { width } = model.info;
  const lastLayer = Math.max(...layers);
  const layerIndexes = new Map(layers.map((layer, index) => [`l_out-${layer}`, index]));
  const wanted = rows
    .map((row, index) => ({ row, index, sums: sumsFor(row).filter((sums) => sums.covers(row.position)) }))
    .filter(({ sums }) => sums.length > 0);
  // The last block computes only the rows that ask for logits.
  if (lastLayer === model.info.layers - 1) for (const { row } of wanted) row.wantsLogits = true;

  const read = (tensor: Pointer, layerIndex: number): void => {
    const values = readRows(api, tensor, width);
    const allRows = values?.length === rows.length * width;
    if (!values || !(allRows || values.length === wanted.length * width)) return;
    for (const [order, { row, index, sums }] of wanted.entries()) {
      const offset = (allRows ? index : order) * width;
      for (const target of sums) target.add(row.position, layerIndex, values.subarray(offset, offset + width));
    }
  };

  const seen = new Set<number>();
  let stopped = false;
  return (tensor, ask) => {
    // With layers on several devices, a stop ends only the current split; this ends each later one at once.
    if (stopped) return ask;
    const layerIndex = layerIndexes.get(api.tensorName(tensor));
    if (layerIndex === undefined || seen.has(layerIndex)) return !ask;
    if (ask) return true;
    seen.add(layerIndex);
    if (wanted.length > 0) read(tensor, layerIndex);
    stopped = stopEarly && model.stopsEarly && layers[layerIndex] === lastLayer;
    return !stopped;
  };
}
