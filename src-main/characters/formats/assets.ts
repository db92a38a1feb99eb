import type { Card } from '../../contract/cards';
import { OffbookError } from '../../contract/errors';
import type { CardBundle } from './bundle';
import { asBuffer, imageType } from './images';
import { isRecord, type Fields } from './records';

// In a bundle, a file's address is `embeded://path` (the spec's spelling) whatever it came in, and the portrait's is
// `ccdefault:` or a path that no other file has. Each format turns these into its own addresses and back.

type Asset = Fields & { uri: string };
export const defaultAddress = 'ccdefault:';
/** Where a portrait is written that has no path of its own. */
const portraitStem = 'assets/icon/images/ccdefault.';

const isAsset = (value: unknown): value is Asset => isRecord(value) && typeof value.uri === 'string';
const listOf = ({ data }: Card): unknown[] => (Array.isArray(data.assets) ? data.assets : []);
const withList = (card: Card, assets: unknown[]): Card => ({ ...card, data: { ...card.data, assets } });
const pathOf = (uri: string): string | undefined => /^(?:embedd?ed:\/\/|__asset:)(.+)/s.exec(uri)?.[1];
const iconsOf = (card: Card): Asset[] =>
  listOf(card)
    .filter(isAsset)
    .filter(({ type }) => type === 'icon');
const mainFirst = (icons: Asset[]): Asset[] => icons.toSorted((a, b) => +(b.name === 'main') - +(a.name === 'main'));

export const embedded = (path: string): string => `embeded://${path}`;

function changeAssets(card: Card, change: (asset: Asset) => Asset): Card {
  if (listOf(card).length === 0) return card;
  return withList(
    card,
    listOf(card).map((asset) => (isAsset(asset) ? change(asset) : asset)),
  );
}

/** Gives each embedded file the address that `address` has for its path, if any. */
export function readdress(card: Card, address: (path: string) => string | undefined): Card {
  return changeAssets(card, (asset) => {
    const path = pathOf(asset.uri);
    return { ...asset, uri: (path && address(path)) ?? asset.uri };
  });
}

/** The path rides along as a parameter, so that the file comes back under it. */
export function dataAddress(path: string, bytes: Uint8Array): string {
  const image = imageType(bytes)?.replace('jpg', 'jpeg');
  const type = image ? `image/${image}` : 'application/octet-stream';
  return `data:${type};${new URLSearchParams({ path }).toString()};base64,${asBuffer(bytes).toString('base64')}`;
}

function parseDataAddress(uri: string): { path: string | null; bytes: Uint8Array } | undefined {
  const match = /^data:[^,;]*(?:;([^,]*))?;base64,/.exec(uri);
  if (!match) return undefined;
  return { path: new URLSearchParams(match[1]).get('path'), bytes: Buffer.from(uri.slice(match[0].length), 'base64') };
}

function portraitEntry({ card, assets }: CardBundle): Asset | undefined {
  return mainFirst(iconsOf(card)).find(({ uri }) => {
    const path = pathOf(uri);
    return path ? !assets.has(path) : uri === defaultAddress;
  });
}

/** For where the portrait is not a file: the PNG itself is, or there is none. */
export function withDefaultIcon(bundle: CardBundle): Card {
  const entry = portraitEntry(bundle);
  return changeAssets(bundle.card, (asset) => (asset === entry ? { ...asset, uri: defaultAddress } : asset));
}

/** The card and its files, with the portrait as one of them. */
export function packAssets(bundle: CardBundle): { card: Card; files: Map<string, Uint8Array> } {
  const { card, portrait, assets } = bundle;
  if (!portrait) return { card: withDefaultIcon(bundle), files: assets };
  const entry = portraitEntry(bundle);
  const ext = imageType(portrait) ?? 'unknown';
  const ownPath = entry && pathOf(entry.uri);
  // The author may have changed the portrait for one of another type.
  const fits = entry?.ext === ext || (entry?.ext === 'jpeg' && ext === 'jpg');
  const isMain = !entry || entry === mainFirst(iconsOf(card))[0];
  const path = ownPath && fits && isMain ? ownPath : portraitStem + ext;
  const name = iconsOf(card).some(({ name }) => name === 'main') ? 'portrait' : 'main';
  const icon = { type: 'icon', name, ...entry, uri: embedded(path), ...(!fits && { ext }) };
  const list = entry ? listOf(card).map((asset) => (asset === entry ? icon : asset)) : [...listOf(card), icon];
  return { card: withList(card, list), files: new Map([...assets, [path, portrait]]) };
}

/** `picture` is the PNG that the card came in. Without one, the portrait is the main icon. */
export function unpackAssets(
  source: Card,
  file: string,
  files = new Map<string, Uint8Array>(),
  picture?: Uint8Array,
): CardBundle {
  const assets = new Map(files);
  const main = mainFirst(iconsOf(source))[0];
  const card = changeAssets(source, (asset) => {
    const inline = parseDataAddress(asset.uri);
    // Another tool's inline files stay where they are, but for the portrait, which a library has to show.
    const type = inline && asset === main && !picture && imageType(inline.bytes);
    const path = inline?.path ?? (type && portraitStem + type);
    if (!inline || !path) return asset;
    assets.set(path, inline.bytes);
    return { ...asset, uri: embedded(path) };
  });
  if ([...assets.keys()].some((path) => /^[/\\]|^[a-z]:|(^|[/\\])\.\.([/\\]|$)|\p{Cc}/iu.test(path))) {
    throw new OffbookError('input', `${file} holds a file whose path leads out of the card. Remove that file.`);
  }

  const icons = mainFirst(iconsOf(card)).map(({ uri }) => pathOf(uri));
  const path = icons.find((icon) => icon?.startsWith(portraitStem)) ?? icons[0];
  const icon = path === undefined ? undefined : assets.get(path);
  if (picture || !path || !icon || !imageType(icon)) return { card, assets, ...(picture && { portrait: picture }) };
  assets.delete(path);
  const restored = readdress(card, (other) =>
    other === path && path.startsWith(portraitStem) ? defaultAddress : undefined,
  );
  return { card: restored, portrait: icon, assets };
}
