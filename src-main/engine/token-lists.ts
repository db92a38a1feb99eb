export function commonPrefix(a: readonly number[], b: readonly number[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

export function commonSuffix(a: readonly number[], b: readonly number[]): number {
  return commonPrefix(a.toReversed(), b.toReversed());
}

/** Dictionary order, which puts lists with a common start next to each other. */
export function compareTokens(a: readonly number[], b: readonly number[]): number {
  const at = commonPrefix(a, b);
  return (a[at] ?? -1) - (b[at] ?? -1);
}
