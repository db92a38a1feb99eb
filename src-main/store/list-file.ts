import { decodeText, parseJsonText } from './input-files';
import { readTable, type Table } from './table-file';

/** A file that lists things: a table, a JSON list or JSON lines (where a blank line is null), or other JSON. */
export type ListFile =
  { table: Table } | { entries: unknown[]; placeOf: (number: number) => string } | { json: unknown };

/** Goes by the content where the file's extension says nothing, or the wrong kind of JSON. */
export function formatOf(file: string, text: string): 'table' | 'lines' | 'json' {
  if (/\.[ct]sv$/i.test(file)) return 'table';
  if (/\.(jsonl|ndjson)$/i.test(file)) return /^\s*(\[|\{\s*\n)/.test(text) ? 'json' : 'lines';
  if (/^\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(text)) return 'lines';
  return /\.json$/i.test(file) || /^\s*[[{]/.test(text) ? 'json' : 'table';
}

/** `isHeader` and `wanted` are as for `readTable`. */
export function readListFile(
  file: string,
  bytes: Uint8Array,
  isHeader: (cells: string[]) => boolean,
  wanted: string,
): ListFile {
  const text = decodeText(bytes, file);
  const format = formatOf(file, text);
  if (format === 'table') return { table: readTable(bytes, file, isHeader, wanted) };
  if (format === 'lines') {
    const placeOf = (number: number): string => `Line ${number} of ${file}`;
    const parseLine = (line: string, index: number): unknown =>
      line.trim() ? parseJsonText(line.trim(), placeOf(index + 1)) : null;
    return { entries: text.split(/\r\n?|\n/).map(parseLine), placeOf };
  }
  const json = parseJsonText(text, file);
  return Array.isArray(json) ? { entries: json, placeOf: (number) => `Entry ${number} of ${file}` } : { json };
}
