import { z } from 'zod';
import type { Card } from '../../contract/cards';
import { OffbookError } from '../../contract/errors';
import { digest } from '../../store/digest';
import { checkShape, parseJson } from '../../store/input-files';
import { embedded, readdress, unpackAssets, withDefaultIcon } from './assets';
import type { CardBundle } from './bundle';
import { asBuffer, toPng } from './images';
import { readCard } from './json-card';
import { addTexts, isPlaceholder, placeholderImage, takeTexts } from './png';

/** RisuAI's older files have no colon. */
const assetKeyword = /^chara-ext-asset_:?(?=.)/s;
/** Lists the paths that are stored under a short name. */
const longPathsKeyword = 'offbook-asset-paths';

const isCardKeyword = (keyword: string): boolean =>
  /^(chara|ccv3)$/i.test(keyword) || assetKeyword.test(keyword) || keyword === longPathsKeyword;
/** A PNG keyword is at most 79 characters of Latin-1, prefix included. */
const shortName = (path: string): string => (/^[!-~]{1,62}$/.test(path) ? path : digest(path, 16));
const fromBase64 = (text: Buffer): Buffer => Buffer.from(text.toString('latin1'), 'base64');
const encodeJson = (json: unknown): string => Buffer.from(JSON.stringify(json)).toString('base64');

function missingCard(image: Buffer, file: string): OffbookError {
  // Backyard kept base64 JSON in an EXIF comment; "eyJ" is how that starts.
  const isLegacy = image.includes('eXIf') && image.includes('ASCII\0\0\0eyJ');
  return new OffbookError(
    'input',
    isLegacy
      ? `${file} is a legacy Backyard AI card, which Offbook does not read. Export it from Backyard as a .byaf file.`
      : `${file} is a picture with no character card in it. Chat apps and editors strip cards: get the original file.`,
  );
}

export function readPngCard(bytes: Uint8Array, file: string): CardBundle {
  const { image, texts } = takeTexts(bytes, file, isCardKeyword);
  const find = (keyword: string): Buffer | undefined =>
    [...texts].find(([other, text]) => other.toLowerCase() === keyword && text.length > 0)?.[1];
  // A few tools leave the base64 out.
  const decode = (text: Buffer): unknown =>
    parseJson(text.includes('{') ? text : fromBase64(text), `The card in ${file}`);
  const text = find('ccv3') ?? find('chara');
  if (!text) throw missingCard(image, file);

  const listed = find(longPathsKeyword);
  const longPaths = listed ? checkShape(z.array(z.string()), decode(listed), file, 'a character card') : [];
  const byShortName = new Map(longPaths.map((path) => [shortName(path), path]));
  const fullPath = (name: string): string => byShortName.get(name) ?? name;
  const files = new Map(
    [...texts]
      .filter(([keyword]) => assetKeyword.test(keyword))
      .map(([keyword, content]) => [fullPath(keyword.replace(assetKeyword, '')), fromBase64(content)]),
  );
  const card = readdress(readCard(decode(text), file), (name) => files.get(fullPath(name)) && embedded(fullPath(name)));
  return unpackAssets(card, file, files, isPlaceholder(image) ? undefined : image);
}

/** `versions` gives the card for each chunk. */
export async function writePngCard(
  bundle: CardBundle,
  versions: (card: Card) => Record<string, Card>,
): Promise<Uint8Array> {
  const { portrait, assets } = bundle;
  const name = `The portrait of ${bundle.card.data.name}`;
  // A portrait may itself be a card, whose chunks would be read in place of these.
  const { image } = takeTexts(portrait ? await toPng(portrait, name) : placeholderImage(), name, isCardKeyword);
  const card = readdress(withDefaultIcon(bundle), (path) => assets.get(path) && `__asset:${shortName(path)}`);
  const longPaths = [...assets.keys()].filter((path) => shortName(path) !== path);
  const documents = { ...versions(card), ...(longPaths.length > 0 && { [longPathsKeyword]: longPaths }) };
  return addTexts(image, [
    ...Object.entries(documents).map(([keyword, json]) => [keyword, encodeJson(json)] as const),
    ...[...assets].map(
      ([path, file]) => [`chara-ext-asset_:${shortName(path)}`, asBuffer(file).toString('base64')] as const,
    ),
  ]);
}
