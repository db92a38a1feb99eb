import { unzipSync } from 'fflate';
import { OffbookError } from '../contract/errors';

export const largestUnpackedBytes = 128 * 2 ** 20;
export const mostArchiveEntries = 10_000;

export function tooManyEntries(name: string): OffbookError {
  return new OffbookError('input', `${name} holds more than ${mostArchiveEntries} files. Remove some of them.`);
}

export function unpacksTooFar(name: string): OffbookError {
  const limit = largestUnpackedBytes / 2 ** 20;
  return new OffbookError('input', `${name} unpacks to more than ${limit} MB. Remove its largest parts.`);
}

/** The files of a ZIP archive by path. Only those that are wanted are unpacked, or count towards the size limit. */
export function readArchive(
  bytes: Uint8Array,
  name: string,
  wanted: (path: string) => boolean = () => true,
): Map<string, Uint8Array> {
  // Some Windows tools write backslashes, and macOS adds a shadow of every file.
  const tidy = (path: string): string => path.replaceAll('\\', '/').replace(/^\.\//, '');
  const takes = (path: string): boolean => !/\/$|^__MACOSX\/|(^|\/)\.DS_Store$/.test(path) && wanted(path);
  let entries = 0;
  let total = 0;
  try {
    // The directory is added up before anything is unpacked. fflate stops at the size that it states.
    unzipSync(bytes, {
      filter(file) {
        if (++entries > mostArchiveEntries) throw tooManyEntries(name);
        if (takes(tidy(file.name))) total += Math.max(file.size, file.originalSize);
        if (total > largestUnpackedBytes) throw unpacksTooFar(name);
        return false;
      },
    });
    const files = unzipSync(bytes, { filter: (file) => takes(tidy(file.name)) });
    return new Map(Object.entries(files).map(([path, content]) => [tidy(path), content]));
  } catch (error) {
    if (error instanceof OffbookError) throw error;
    throw new OffbookError('input', `${name} is damaged, encrypted or not a ZIP archive. Export or download it again.`);
  }
}
