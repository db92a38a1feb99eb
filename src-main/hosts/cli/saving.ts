import { extname } from 'node:path';
import { OffbookError } from '../../contract/errors';
import type { UploadedFile } from '../../contract/files';
import { writeDurably } from '../../store/files';
import { bytesOf } from '../../store/input-files';
import type { Session } from './session';

/** The format that a file's name asks for. */
export function formatOf<Format extends string>(path: string, formats: readonly Format[]): Format {
  const format = formats.find((one) => `.${one}` === extname(path).toLowerCase());
  if (format) return format;
  throw new OffbookError('input', `${path} does not say what to write. End it in .${formats.join(', .')}.`);
}

export async function saveFile({ print }: Session, path: string, file: UploadedFile): Promise<void> {
  await writeDurably(path, bytesOf(file));
  print({ file: path }, `Wrote ${path}.`);
}
