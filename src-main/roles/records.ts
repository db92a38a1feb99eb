import { isBlank, isObject, tidy } from '../conflicts/files/rows';
import { OffbookError } from '../contract/errors';
import { fold } from '../contract/lookup';
import { readListFile } from '../store/list-file';

/** An entry of a prompt file or a quiz. */
export interface Entry {
  /** Such as "Line 3 of quiz.csv". */
  place: string;
  /** The value under the first of these names that the entry has. Names are without case, spaces or signs. */
  field: (...names: string[]) => unknown;
}

const bare = (name: string): string => fold(name).replace(/[^\p{L}\p{N}]/gu, '');

export function textOf(value: unknown): string {
  return ['string', 'number', 'boolean'].includes(typeof value) ? tidy(String(value)) : '';
}

function entryOf(place: string, pairs: [string, unknown][]): Entry {
  const fields = new Map(pairs.map(([name, value]) => [bare(name), value]));
  return { place, field: (...names) => fields.get(names.find((name) => fields.has(name)) ?? '') };
}

/** The entries that are not blank. `main` are the names of the field that each must have; bare text stands for it. */
export function readEntries(file: string, bytes: Uint8Array, main: string[]): Entry[] {
  const content = readListFile(file, bytes, (cells) => cells.some((cell) => main.includes(bare(cell))), `"${main[0]}"`);
  if ('table' in content) {
    const { header, rows } = content.table;
    return rows.map(({ line, cells }) =>
      entryOf(
        `Line ${line} of ${file}`,
        cells.map((cell, column) => [header[column]!, cell]),
      ),
    );
  }
  const lists = 'entries' in content ? [content.entries] : Object.values(content.json ?? {}).filter(Array.isArray);
  if (lists.length !== 1) throw new OffbookError('input', `${file} is not one list of entries. Save it as one.`);
  return (lists[0] as unknown[]).flatMap((value, index) => {
    const place = 'placeOf' in content ? content.placeOf(index + 1) : `Entry ${index + 1} of ${file}`;
    return isBlank(value) ? [] : entryOf(place, isObject(value) ? Object.entries(value) : [[main[0]!, value]]);
  });
}
