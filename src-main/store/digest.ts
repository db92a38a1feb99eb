import { createHash } from 'node:crypto';

/** A short name for some content. */
export function digest(content: unknown, length = 16): string {
  const bytes = content instanceof Uint8Array ? content : JSON.stringify(content);
  return createHash('sha256').update(bytes).digest('hex').slice(0, length);
}
