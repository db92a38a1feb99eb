import Papa from 'papaparse';
import { OffbookError } from '../contract/errors';
import { decodeText } from './input-files';

export interface TableRow {
  /** Where the row starts in the file, counted from 1. */
  line: number;
  cells: string[];
}
export interface Table {
  header: string[];
  /** Each has as many cells as the header, untrimmed. */
  rows: TableRow[];
}
type ParsedRow = TableRow & { badQuote: boolean };

/** In characters. */
const furthestHeader = 100_000;
/** Matches a guarded formula too, so that it is guarded again and taking one apostrophe off is always right. */
const formula = /^'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

const guard = (cell: string): string => (formula.test(cell) ? `'${cell}` : cell);
const unguard = (cell: string): string => (cell.startsWith("'") && formula.test(cell) ? cell.slice(1) : cell);
const isFilled = (cell = ''): boolean => cell.trim() !== '';
const asNames = (cells: string[]): string[] => cells.map((cell) => cell.trim());

/** The rows that are not blank. */
function parseRows(text: string, delimiter: string): ParsedRow[] {
  // Papa takes one kind of line ending per file, and no space before a quote. Quoted text stays as it is.
  const quotedOrEnding = new RegExp(`(?<=^|[\\r\\n${delimiter}]) *((?:"[^"]*")+)|\\r\\n?`, 'g');
  const even = text.replace(quotedOrEnding, (_, quoted?: string) => quoted ?? '\n');
  const { data, errors } = Papa.parse<string[]>(even, { delimiter, newline: '\n' });
  const badRows = new Set(errors.map(({ row }) => row));
  let nextLine = 1;
  return data.flatMap((cells, index) => {
    const row = { line: nextLine, cells: cells.map(unguard), badQuote: badRows.has(index) };
    nextLine += cells.join('').split('\n').length;
    return row.badQuote || cells.some(isFilled) ? [row] : [];
  });
}

/** The delimiter is the one that gives a header: counting signs would be misled by the commas of prose. */
function findHeader(
  text: string,
  isHeader: (cells: string[]) => boolean,
): (TableRow & { delimiter: string }) | undefined {
  const declared = /^"?sep=([,;\t|])/i.exec(text)?.[1];
  const candidates = (declared ? [declared] : [',', ';', '\t', '|'])
    .flatMap((delimiter) =>
      parseRows(text.slice(0, furthestHeader), delimiter).map(({ line, cells }) => ({
        delimiter,
        line,
        cells: asNames(cells),
      })),
    )
    .filter(({ cells }) => isHeader(cells))
    .sort((a, b) => a.line - b.line || b.cells.length - a.cells.length);
  // A cell on its own may be a title that happens to be the name of a column.
  return candidates.find(({ cells }) => cells.filter(isFilled).length > 1) ?? candidates[0];
}

/**
 * Reads CSV as spreadsheets save it. `isHeader` is given trimmed cells, and tells the header from titles above it.
 * `wanted` names the columns that it looks for, for when no row has them.
 */
export function readTable(
  bytes: Uint8Array,
  name: string,
  isHeader: (cells: string[]) => boolean,
  wanted = 'the columns',
): Table {
  const text = decodeText(bytes, name);
  const header = findHeader(text, isHeader);
  if (!header) {
    throw new OffbookError('input', `${name} has no header that Offbook knows. Add a first row that names ${wanted}.`);
  }
  const width = header.cells.findLastIndex((cell) => isFilled(cell)) + 1;
  const rows = parseRows(text, header.delimiter).filter(({ line, cells, badQuote }) => {
    const refuse = (problem: string): OffbookError => new OffbookError('input', `Line ${line} of ${name} ${problem}`);
    if (badQuote)
      throw refuse('has a quote that is not closed at the end of its cell. Close it, and double any inside.');
    if (line <= header.line) return false;
    // A comma of prose may push out only an empty cell, but the space after it gives it away.
    const splitProse = cells.length > header.cells.length && cells.some((cell) => /^ \S/.test(cell));
    if (splitProse || cells.slice(width).some(isFilled)) {
      const sign = JSON.stringify(header.delimiter);
      throw refuse(`has more cells than the header. Name every column, and put quotes around text with ${sign} in it.`);
    }
    return header.cells.some((title, column) => title !== (cells[column] ?? '').trim());
  });
  const columns = [...header.cells.keys()].filter(
    (column) => isFilled(header.cells[column]) || rows.some(({ cells }) => isFilled(cells[column])),
  );
  const pick = (cells: string[]): string[] => columns.map((column) => cells[column] ?? '');
  return { header: pick(header.cells), rows: rows.map(({ line, cells }) => ({ line, cells: pick(cells) })) };
}

/** Excel needs the byte-order mark to read UTF-8, and would ignore it beside a `sep=` line. */
export function writeTable(rows: (string | number)[][]): Uint8Array {
  const guarded = rows.map((cells) => cells.map((cell) => (typeof cell === 'number' ? cell : guard(cell))));
  return Buffer.from(`\uFEFF${Papa.unparse(guarded, { quotes: true })}\r\n`);
}
