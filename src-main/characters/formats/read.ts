import { extname } from 'node:path/win32';
import type { Card, Lorebook } from '../../contract/cards';
import { OffbookError } from '../../contract/errors';
import { largestInputBytes, tooLarge } from '../../contract/limits';
import { readArchive } from '../../store/archive';
import { decodeText, parseJson, parseJsonText } from '../../store/input-files';
import { unpackAssets } from './assets';
import type { CardBundle } from './bundle';
import { readByaf } from './byaf';
import { isFlatCard } from './flat-card';
import { asBuffer, imageType } from './images';
import { readCard, readCards } from './json-card';
import { readLorebook } from './lorebook';
import { readPngCard } from './png-card';
import { isRecord, respell } from './records';
import { readTableCards } from './table-cards';
import { readTextCard } from './text-card';
import { parseYaml } from './yaml';

export type CharacterFile = { characters: CardBundle[] } | { lorebook: Lorebook };

function fromCards(cards: Card[], name: string): CharacterFile {
  return { characters: cards.map((card) => unpackAssets(card, name)) };
}

function fromJson(json: unknown, name: string): CharacterFile {
  const { spec, data } = isRecord(json) ? respell(json, ['spec', 'data']) : {};
  const book = typeof spec === 'string' ? /^lorebook/i.test(spec) && data : json;
  const lorebook = isRecord(book) && !isFlatCard(book) && readLorebook(book, name);
  return lorebook ? { lorebook } : fromCards(readCards(json, name), name);
}

function fromArchive(bytes: Uint8Array, name: string): CardBundle {
  const all = readArchive(bytes, name);
  // Zipping a folder again puts everything one level down.
  const main = [/^card\.json$/i, /^manifest\.json$/, /^[^/]+\/card\.json$/i, /^[^/]+\/manifest\.json$/]
    .map((pattern) => [...all.keys()].find((path) => pattern.test(path)))
    .find(Boolean);
  if (!main) {
    throw new OffbookError(
      'input',
      `${name} is an archive, but not CHARX or BYAF. Unpack it and import the cards, or save it as CSV or text.`,
    );
  }
  const root = main.slice(0, main.indexOf('/') + 1);
  const files = new Map(
    [...all].filter(([path]) => path.startsWith(root)).map(([path, file]) => [path.slice(root.length), file]),
  );
  if (main.endsWith('manifest.json')) return readByaf(files, name);
  files.delete(main.slice(root.length));
  return unpackAssets(readCard(parseJson(all.get(main)!, `The card in ${name}`), name), name, files);
}

/** Pictures and archives are known by their content, and text by its extension. */
export function readCharacterFile(name: string, bytes: Uint8Array): CharacterFile {
  const refuse = (problem: string): OffbookError => new OffbookError('input', `${name} ${problem}`);
  if (bytes.length > largestInputBytes) throw tooLarge(name);
  const image = imageType(bytes);
  if (image === 'png') return { characters: [readPngCard(bytes, name)] };
  if (image) throw refuse(`is a ${image.toUpperCase()} picture, which holds no card. Get the original PNG or JSON.`);
  if (asBuffer(bytes).toString('latin1', 0, 4) === 'PK\x03\x04') return { characters: [fromArchive(bytes, name)] };

  const extension = extname(name).slice(1).toLowerCase();
  if (/^(a?png|charx|byaf)$/.test(extension)) {
    throw refuse(`is not a real ${extension.toUpperCase()} file. Export or download it again.`);
  }
  if (/^[ct]sv$/.test(extension)) return fromCards(readTableCards(bytes, name), name);
  if (!/^(json|ya?ml|txt|text|md|markdown|)$/.test(extension)) {
    throw refuse('is not a kind of file that holds characters. Use PNG, JSON, CHARX, BYAF, YAML, CSV, TXT or MD.');
  }
  const text = decodeText(bytes, name).replace(/\r\n?/g, '\n');
  if (!text.trim()) throw refuse('is empty. Write the character into it, or export it again.');
  if (text.includes('\0')) throw refuse('is not text in UTF-8. Save it again with that encoding.');
  if (/^ya?ml$/.test(extension)) return fromJson(parseYaml(text, name), name);
  // Notepad adds .txt to a card. A profile may start with a brace too, but as {{char}}.
  if (extension === 'json' || /^\s*\{\s*"/.test(text)) return fromJson(parseJsonText(text, name), name);
  return fromCards([readTextCard(text, name)], name);
}
