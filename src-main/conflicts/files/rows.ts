import { z } from 'zod';
import { OffbookError } from '../../contract/errors';
import { fold } from '../../contract/lookup';
import { checkShape } from '../../store/input-files';
import { readListFile } from '../../store/list-file';
import type { Table } from '../../store/table-file';
import { fieldsNamed, type Field, type Layout } from './names';

/** An entry of a file in any format, with its values still unchecked. */
export interface Row {
  /** Such as "Line 3 of set.csv". */
  place: string;
  fields: Partial<Record<Field, unknown>>;
  extra: [name: string, value: unknown][];
}

export const tidy = (text: string): string =>
  text.replaceAll('\r\n', '\n').replaceAll('\u00a0', ' ').normalize().trim();

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function isBlank(value: unknown): boolean {
  if (isObject(value)) return Object.values(value).every(isBlank);
  return value === null || (typeof value === 'string' && value.trim() === '');
}

type RowMaker = (values: unknown[], place: string) => Row;

function rowMaker(names: string[], layout: Layout): RowMaker {
  const fields = fieldsNamed(names, layout);
  const folded = names.map(fold);
  return (values, place) => {
    const row: Row = { place, fields: {}, extra: [] };
    values.forEach((value, index) => {
      const field = fields[index];
      if (field) row.fields[field] = value;
      else if (layout !== 'table') row.extra.push([folded[index]!, value]);
      else if (!isBlank(value)) row.extra.push([folded[index]!, tidy(value as string)]);
    });
    return row;
  };
}

function tableRows(file: string, { header, rows }: Table): Row[] {
  const names = header.map((name, index) => fold(name) || `column ${index + 1}`);
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) throw new OffbookError('input', `The header of ${file} has "${twice}" twice. Rename or remove one.`);
  const make = rowMaker(names, 'table');
  return rows.map(({ line, cells }) => make(cells, `Line ${line} of ${file}`));
}

function jsonRows(entries: unknown[], layout: Layout, placeOf: (number: number) => string): Row[] {
  // Most entries have the same keys, and matching those takes longer than the rest of a row.
  const makers = new Map<string, RowMaker>();
  return entries.flatMap((entry, index) => {
    if (isBlank(entry)) return [];
    const object = isObject(entry) ? entry : { question: entry };
    const keys = JSON.stringify(Object.keys(object));
    if (!makers.has(keys)) makers.set(keys, rowMaker(Object.keys(object), layout));
    return makers.get(keys)!(Object.values(object), placeOf(index + 1));
  });
}

/** A file's only character is taken whatever its name, which may be a nickname. */
export function chooseCharacter(names: string[], name: string, file: string): string | undefined {
  const chosen = names.length === 1 ? names[0] : names.find((candidate) => fold(candidate) === fold(name));
  if (chosen !== undefined || names.length === 0) return chosen;
  const found = names.slice(0, 8).join(', ').replace(/\s+/g, ' ');
  throw new OffbookError('input', `${file} has queries for ${found}, but none for ${name}. Correct the name in it.`);
}

/** Reads `{character: {kind: [query]}}`, or the inner object alone. */
function nestedRows(file: string, json: unknown, name: string): Row[] {
  const what = 'a conflict set';
  const whole = checkShape(z.record(z.string(), z.unknown()), json, file, what);
  const names = Object.values(whole).some(Array.isArray)
    ? []
    : Object.keys(whole).filter((key) => isObject(whole[key]));
  const character = chooseCharacter(names, name, file);
  const inner = character === undefined ? whole : whole[character];
  const lists = checkShape(z.record(z.string(), z.array(z.unknown())), inner, file, what);
  return Object.entries(lists).flatMap(([kind, entries]) => {
    const list = `${JSON.stringify(kind)} in ${file}`;
    const rows = jsonRows(entries, 'nested', (number) => `Entry ${number} of ${list}`);
    for (const { fields } of rows) Object.assign(fields, { character, kind });
    return rows;
  });
}

/** The entries that are not blank, in the file's order. Nested JSON gives only those of one character. */
export function readRows(file: string, bytes: Uint8Array, characterName: string): Row[] {
  const isHeader = (cells: string[]): boolean => fieldsNamed(cells, 'table').includes('question');
  const content = readListFile(file, bytes, isHeader, '"question" and "kind"');
  if ('table' in content) return tableRows(file, content.table);
  return 'json' in content
    ? nestedRows(file, content.json, characterName)
    : jsonRows(content.entries, 'flat', content.placeOf);
}
