/** Blocks from one share of the model's depth to another. Block 0 cannot be steered, and the last shows little. */
export function layerBand(layerCount: number, from: number, to: number): number[] {
  const at = (share: number): number => Math.max(1, Math.min(layerCount - 2, Math.round(share * layerCount)));
  return Array.from({ length: at(to) - at(from) + 1 }, (_, offset) => at(from) + offset);
}

/** Copies some layers out of states laid out as [group][layer][width]. */
export function pickLayers(states: Float32Array, from: number[], wanted: number[], width: number): Float32Array {
  const groups = states.length / (from.length * width);
  const picked = new Float32Array(groups * wanted.length * width);
  for (let group = 0; group < groups; group++) {
    for (const [index, layer] of wanted.entries()) {
      const offset = (group * from.length + from.indexOf(layer)) * width;
      picked.set(states.subarray(offset, offset + width), (group * wanted.length + index) * width);
    }
  }
  return picked;
}
