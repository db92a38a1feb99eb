import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { z } from 'zod';
import type { UploadedFile } from '../contract/files';
import { describeIssue, OffbookError, toFailure } from '../contract/errors';
import { deepestNesting, largestInputBytes, tooLarge } from '../contract/limits';
import { ifPresent } from './files';

/** Reads a file that the author named. */
export async function readInput(path: string): Promise<Uint8Array> {
  const info = await ifPresent(stat(path));
  if (!info) throw new OffbookError('missing', `There is no file ${path}. Check the path.`);
  if (info.isDirectory()) throw new OffbookError('input', `${path} is a folder. Name a file in it.`);
  if (info.size > largestInputBytes) throw tooLarge(path);
  return readFile(path);
}

/** A path as people paste one: perhaps in quotes, or from `~`. The studio has no folder of its own to start from. */
export function typedPath(text: string): string {
  return resolve(homedir(), text.replace(/^(["'])(.*)\1$/, '$2').replace(/^~(?:[/\\]|$)/, ''));
}

export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new OffbookError(
      'input',
      `${name} is not text in UTF-8. Save it again with that encoding (in a spreadsheet, as "CSV UTF-8").`,
    );
  }
}

export function parseJson(bytes: Uint8Array, name: string): unknown {
  return parseJsonText(decodeText(bytes, name), name);
}

export function parseJsonText(text: string, name: string): unknown {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const lineAt = (position: string): number => text.slice(0, Number(position)).split('\n').length;
    const cause = toFailure(error)
      .message.replace(/at position (\d+).*/, (all, at: string) =>
        text.includes('\n') ? `on line ${lineAt(at)}` : all,
      )
      .replace(/[\p{C}\s]+/gu, ' ');
    throw new OffbookError('input', `${name} is not JSON (${cause}). Correct it and try again.`);
  }
  for (let depth = 0, level = [json]; level.length > 0; depth++) {
    if (depth > deepestNesting) {
      throw new OffbookError('input', `${name} is nested more than ${deepestNesting} levels deep. Flatten it.`);
    }
    level = level.flatMap((value) => (value && typeof value === 'object' ? (Object.values(value) as unknown[]) : []));
  }
  return json;
}

/** `what` completes "… is not": "a character card", say. */
export function checkShape<Data>(schema: z.ZodType<Data>, json: unknown, name: string, what: string): Data {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  throw new OffbookError(
    'input',
    `${name} is not ${what} (${describeIssue(result.error)}). Correct that and try again.`,
  );
}

export function fileOf(name: string, bytes: Uint8Array): UploadedFile {
  return { name, base64: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64') };
}

export async function upload(path: string): Promise<UploadedFile> {
  return fileOf(path, await readInput(path));
}

export function bytesOf({ base64 }: UploadedFile): Uint8Array {
  return Buffer.from(base64, 'base64');
}

export async function readJsonInput(path: string): Promise<unknown> {
  return parseJson(await readInput(path), path);
}
