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

/** All of them at once. */
export function sumOf(parts: (Steering | undefined)[]): Steering | undefined {
  const given = parts.filter((part) => part !== undefined);
  const [first] = given;
  if (!first || given.length === 1) return first;
  const width = first.vectors.length / first.layers.length;
  const layers = [...new Set(given.flatMap((part) => part.layers))].sort((a, b) => a - b);
  const vectors = new Float32Array(layers.length * width);
  for (const part of given) {
    for (const [index, layer] of part.layers.entries()) {
      const offset = layers.indexOf(layer) * width;
      for (let i = 0; i < width; i++) vectors[offset + i]! += part.vectors[index * width + i]!;
    }
  }
  return { layers, vectors };
}

export function scaled({ layers, vectors }: Steering, factor: number): Steering {
  return { layers, vectors: vectors.map((value) => value * factor) };
}
