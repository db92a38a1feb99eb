import type { Steering } from './protocol';

/** As `llama_set_adapter_cvec` takes it: a row for every block from 1 on, with zeros where nothing is added. */
export function rowsForAllLayers(
  { layers, vectors }: Steering,
  model: { layers: number; width: number },
): Float32Array {
  const { width } = model;
  const rows = new Float32Array((model.layers - 1) * width);
  for (const [index, layer] of layers.entries()) {
    rows.set(vectors.subarray(index * width, (index + 1) * width), (layer - 1) * width);
  }
  return rows;
}
