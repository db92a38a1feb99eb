// Messages travel as JSON. Node's binary serialisation would be faster, but Electron writes a version of it that
// stock Node cannot read.

export function toWire(message: unknown): string {
  return JSON.stringify(message, (_key, value: unknown) =>
    value instanceof Float32Array
      ? { floats: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64') }
      : value,
  );
}

export function fromWire(text: string): unknown {
  return JSON.parse(text, (_key, value: { floats?: string } | null) =>
    typeof value?.floats === 'string'
      ? new Float32Array(new Uint8Array(Buffer.from(value.floats, 'base64')).buffer)
      : value,
  );
}
