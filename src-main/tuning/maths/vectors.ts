export function dot(a: Float32Array, b: Float32Array): number {
  // Four sums at once run about three times as fast as one.
  let [s0, s1, s2, s3] = [0, 0, 0, 0];
  let i = 0;
  for (const end = a.length - 3; i < end; i += 4) {
    s0 += a[i]! * b[i]!;
    s1 += a[i + 1]! * b[i + 1]!;
    s2 += a[i + 2]! * b[i + 2]!;
    s3 += a[i + 3]! * b[i + 3]!;
  }
  for (; i < a.length; i++) s0 += a[i]! * b[i]!;
  return s0 + s1 + s2 + s3;
}

export function cosine(a: Float32Array, b: Float32Array): number {
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}

/** The sum of the vectors, each times its weight. */
export function combine(vectors: Float32Array[], weights: number[]): Float32Array {
  const sum = new Float64Array(vectors[0]?.length ?? 0);
  for (const [index, vector] of vectors.entries()) {
    const weight = weights[index]!;
    for (let i = 0; i < sum.length; i++) sum[i]! += weight * vector[i]!;
  }
  return new Float32Array(sum);
}

export function mean(vectors: Float32Array[]): Float32Array {
  return combine(vectors, new Array<number>(vectors.length).fill(1 / vectors.length));
}

export function variance(vectors: Float32Array[]): Float32Array {
  const centre = mean(vectors);
  const sum = new Float64Array(centre.length);
  for (const vector of vectors) for (let i = 0; i < sum.length; i++) sum[i]! += (vector[i]! - centre[i]!) ** 2;
  return Float32Array.from(sum, (value) => value / vectors.length);
}

export function concatenate(vectors: Float32Array[]): Float32Array {
  const whole = new Float32Array(vectors.reduce((sum, { length }) => sum + length, 0));
  vectors.reduce((offset, vector) => (whole.set(vector, offset), offset + vector.length), 0);
  return whole;
}

/** The inverse of `concatenate`, for parts of equal length. They are views, not copies. */
export function divide(whole: Float32Array, count: number): Float32Array[] {
  const length = whole.length / count;
  return Array.from({ length: count }, (_, part) => whole.subarray(part * length, (part + 1) * length));
}

export function softmax(logits: Float32Array): Float32Array {
  const highest = logits.reduce((most, logit) => Math.max(most, logit));
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
