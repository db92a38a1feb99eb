import { OffbookError } from './errors';

export const largestInputBytes = 64 * 2 ** 20;
export const deepestNesting = 64;
/** In characters. */
export const longestMessage = 8000;
export const longestGameText = 16_000;
/** In tokens. */
export const longestContext = 8192;
export const longestReply = 1024;

export function tooLarge(file: string): OffbookError {
  return new OffbookError('input', `${file} is larger than ${largestInputBytes / 2 ** 20} MB. Split it up.`);
}
