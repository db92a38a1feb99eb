import { OffbookError } from '../../contract/errors';

const signatures = { png: /^\x89PNG/, jpg: /^\xff\xd8\xff/, webp: /^RIFF.{4}WEBP/s, gif: /^GIF8[79]a/ };
export type ImageType = keyof typeof signatures;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** By content, since sites often serve one type under the name of another. */
export function imageType(bytes: Uint8Array): ImageType | undefined {
  const start = asBuffer(bytes).toString('latin1', 0, 12);
  return (Object.keys(signatures) as ImageType[]).find((type) => signatures[type].test(start));
}

export async function toPng(image: Uint8Array, name: string): Promise<Uint8Array> {
  if (imageType(image) === 'png') return image;
  // Slow to load, and most portraits are PNG already.
  const { default: sharp } = await import('sharp');
  try {
    return await sharp(image).autoOrient().png().toBuffer();
  } catch {
    throw new OffbookError('input', `${name} is damaged or too large to convert. Choose another image.`);
  }
}
