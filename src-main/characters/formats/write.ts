import { zipSync } from 'fflate';
import type { Card, CardFormat, Lorebook } from '../../contract/cards';
import { dataAddress, packAssets, readdress } from './assets';
import { blankCard, type CardBundle } from './bundle';
import { writePngCard } from './png-card';
import type { Fields } from './records';

function withDefaults<Shape extends Fields>(fields: Shape, defaults: Fields): Shape {
  const missing = Object.entries(defaults).filter(([key]) => fields[key] === undefined || fields[key] === null);
  return { ...fields, ...Object.fromEntries(missing) };
}

function completeBook(book: Lorebook, version: 2 | 3): Lorebook {
  const required = { keys: [], content: '', extensions: {}, enabled: true, insertion_order: 100 };
  const defaults = version === 3 ? { ...required, use_regex: false } : required;
  const entries = (book.entries ?? []).map((entry) => withDefaults(entry, defaults));
  return { ...withDefaults(book, { extensions: {} }), entries };
}

/** V3's fields stay in a V2 card: its spec has readers keep what they do not know. */
function asVersion(card: Card, version: 2 | 3): Card {
  const spec = `chara_card_v${version}`;
  const data = withDefaults(card.data, { ...blankCard('').data, ...(version === 3 && { group_only_greetings: [] }) });
  if (data.character_book) data.character_book = completeBook(data.character_book, version);
  const keepsVersion = card.spec === spec && typeof card.spec_version === 'string';
  return { ...card, spec, spec_version: keepsVersion ? card.spec_version : `${version}.0`, data };
}

function toJson(card: Card, version: 2 | 3): Uint8Array {
  return Buffer.from(`${JSON.stringify(asVersion(card, version), null, 2)}\n`);
}

export async function writeCharacterFile(bundle: CardBundle, format: CardFormat): Promise<Uint8Array> {
  switch (format) {
    case 'v2.json':
      return toJson(bundle.card, 2);
    case 'v3.json': {
      const { card, files } = packAssets(bundle);
      const inlined = readdress(card, (path) => files.get(path) && dataAddress(path, files.get(path)!));
      return toJson(inlined, 3);
    }
    case 'v2.png':
      return writePngCard(bundle, (card) => ({ chara: asVersion(card, 2) }));
    case 'v3.png':
      return writePngCard(bundle, (card) => ({ chara: asVersion(card, 2), ccv3: asVersion(card, 3) }));
    case 'charx': {
      const { card, files } = packAssets(bundle);
      // A fixed date, so that one card always gives one file.
      return zipSync({ ...Object.fromEntries(files), 'card.json': toJson(card, 3) }, { mtime: new Date(2000, 0) });
    }
  }
}
