import { OffbookError } from '../contract/errors';

/** Twice the largest size at which the studio shows one. */
const side = 192;

/** A square picture as a data address. It is drawn afresh, so nothing of a card's own file reaches the page. */
export async function thumbnail(picture: Uint8Array, name: string): Promise<string> {
  const { default: sharp } = await import('sharp');
  try {
    const image = sharp(picture, { limitInputPixels: 64e6 });
    if (!['png', 'jpeg', 'webp', 'gif'].includes((await image.metadata()).format)) throw new Error();
    const small = await image.autoOrient().resize(side, side, { position: 'top' }).webp().toBuffer();
    return `data:image/webp;base64,${small.toString('base64')}`;
  } catch {
    throw new OffbookError('input', `${name} is not a PNG, JPEG, WebP or GIF of up to 64 megapixels. Choose another.`);
  }
}
