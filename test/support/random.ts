/** Repeatable values between -scale and scale. The reference logits in the fixtures depend on this sequence. */
export function randomFloats(seed) {
  let state = seed;
  return (count, scale) =>
    Float32Array.from({ length: count }, () => {
      state = (state * 48271) % 2147483647;
      return (state / 1073741823.5 - 1) * scale;
    });
}

/** The 256 characters by which byte-level tokenizers spell bytes. */
export function byteAlphabet() {
  let spare = 256;
  const printable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(printable(byte) ? byte : spare++));
}

export const byteTokens = Array.from(
  { length: 256 },
  (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
);
