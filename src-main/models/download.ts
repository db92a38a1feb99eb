import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { OffbookError, toFailure } from '../contract/errors';
import { ifPresent } from '../store/files';

export interface RemoteFile {
  url: string;
  headers?: Record<string, string>;
  bytes?: number;
  sha256?: string;
}

export async function hashFiles(
  paths: string[],
  signal: AbortSignal,
  onRead?: (bytes: number) => void,
): Promise<string> {
  const hash = createHash('sha256');
  let read = 0;
  for (const path of paths) {
    for await (const chunk of createReadStream(path, { signal, highWaterMark: 4 * 2 ** 20 }) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      read += chunk.length;
      onRead?.(read);
    }
  }
  return hash.digest('hex');
}

export function networkFailure(url: string, error: unknown): unknown {
  const { kind, message } = toFailure(error);
  if (kind !== 'internal') return error;
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause.message : message;
  return new OffbookError(
    'network',
    `${new URL(url).host} could not be reached (${cause}). Check the connection and try again.`,
  );
}

export function refusedBy(url: string, status: number): OffbookError {
  const remedy = [401, 403, 404].includes(status)
    ? 'Check the name; for a private or gated model, set HF_TOKEN.'
    : 'Try again later.';
  const { host, pathname } = new URL(url);
  return new OffbookError('network', `${host} answered ${status} for ${pathname}. ${remedy}`);
}

/** Downloads to `path` unless it is there. With a known hash, it goes on from where an earlier try stopped. */
export async function download(
  file: RemoteFile,
  path: string,
  signal: AbortSignal,
  onBytes: (bytes: number) => void,
): Promise<void> {
  if (file.sha256 && (await ifPresent(stat(path)))?.size === file.bytes) return;
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.partial`;
  let received = file.sha256 ? ((await ifPresent(stat(partial)))?.size ?? 0) : 0;
  if (received >= (file.bytes ?? 0)) received = 0;

  try {
    const headers = { ...file.headers, ...(received > 0 && { range: `bytes=${received}-` }) };
    const response = await fetch(file.url, { headers, signal });
    if (!response.ok || !response.body) throw refusedBy(file.url, response.status);
    if (response.status !== 206) received = 0;
    const output = createWriteStream(partial, { flags: received > 0 ? 'a' : 'w' });
    const counted = async function* (body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      for await (const chunk of body) {
        yield chunk;
        onBytes((received += chunk.length));
      }
    };
    await pipeline(counted(response.body), output, { signal });
  } catch (error) {
    throw networkFailure(file.url, error);
  }

  if (file.sha256 && (await hashFiles([partial], signal)) !== file.sha256) {
    await rm(partial);
    throw new OffbookError('network', 'The download does not match its published checksum. Try again.');
  }
  await rename(partial, path);
}
