import { crc32, deflateSync, inflateSync } from 'node:zlib';
import { OffbookError } from '../../contract/errors';
import { largestUnpackedBytes, mostArchiveEntries, tooManyEntries, unpacksTooFar } from '../../store/archive';
import { asBuffer } from './images';

const signature = Buffer.from('89504e470d0a1a0a', 'hex');
/** A chunk's length, type and checksum. */
const frameBytes = 12;

function damaged(name: string): OffbookError {
  return new OffbookError('input', `${name} is a damaged or incomplete PNG. Export or download it again.`);
}

function chunk(type: string, data: Uint8Array): Buffer {
  const bytes = Buffer.alloc(data.length + frameBytes);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4, 'latin1');
  bytes.set(data, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), data.length + 8);
  return bytes;
}

/** `body` is what follows the keyword. */
function unpackText(type: string, body: Buffer, room: number, name: string): Buffer {
  if (type === 'tEXt') return body;
  // iTXt has a compression flag, a method, and two strings before its text; zTXt has only the method.
  const text = body.subarray(type === 'zTXt' ? 1 : body.indexOf(0, body.indexOf(0, 2) + 1) + 1);
  if (type === 'iTXt' && body[0] === 0) return text;
  try {
    return inflateSync(text, { maxOutputLength: room });
  } catch (error) {
    throw error instanceof RangeError ? unpacksTooFar(name) : damaged(name);
  }
}

/** Takes the wanted text chunks out of a PNG, without decoding the picture. Of two with one keyword, the last counts. */
export function takeTexts(
  bytes: Uint8Array,
  name: string,
  wanted: (keyword: string) => boolean,
): { image: Buffer; texts: Map<string, Buffer> } {
  const png = asBuffer(bytes);
  const texts = new Map<string, Buffer>();
  const kept: Buffer[] = [];
  let room = largestUnpackedBytes;
  let keptFrom = 0;
  let end = signature.length;
  for (let type = ''; type !== 'IEND';) {
    const start = end;
    if (start + frameBytes > png.length) throw damaged(name);
    end += png.readUInt32BE(start) + frameBytes;
    if (end > png.length) throw damaged(name);
    type = png.toString('latin1', start + 4, start + 8);
    if (!['tEXt', 'zTXt', 'iTXt'].includes(type)) continue;

    const data = png.subarray(start + 8, end - 4);
    const keywordEnd = Math.max(data.indexOf(0), 0);
    const keyword = data.toString('utf8', 0, keywordEnd);
    if (!wanted(keyword)) continue;
    if (kept.push(png.subarray(keptFrom, start)) > mostArchiveEntries) throw tooManyEntries(name);
    keptFrom = end;
    const text = unpackText(type, data.subarray(keywordEnd + 1), room, name);
    room -= text.length;
    texts.set(keyword, text);
  }
  return { image: Buffer.concat([...kept, png.subarray(keptFrom, end)]), texts };
}

/** `image` is from `takeTexts`, so it ends with IEND. */
export function addTexts(image: Uint8Array, texts: (readonly [keyword: string, text: string])[]): Uint8Array {
  const chunks = texts.map(([keyword, text]) => chunk('tEXt', Buffer.from(`${keyword}\0${text}`)));
  return Buffer.concat([image.subarray(0, -frameBytes), ...chunks, image.subarray(-frameBytes)]);
}

/** 400 × 600 at one bit a pixel, with a palette of a single grey: no picture that starts so can show anything. */
const placeholderStart = Buffer.concat([
  signature,
  chunk('IHDR', Buffer.from('00000190000002580103000000', 'hex')),
  chunk('PLTE', Buffer.from('8a8f98', 'hex')),
]);

export function placeholderImage(): Uint8Array {
  const rows = Buffer.alloc(600 * (1 + 400 / 8));
  return Buffer.concat([placeholderStart, chunk('IDAT', deflateSync(rows)), chunk('IEND', Buffer.alloc(0))]);
}

export function isPlaceholder(image: Uint8Array): boolean {
  return placeholderStart.equals(image.subarray(0, placeholderStart.length));
}
