import type { Card } from '../../contract/cards';
import { OffbookError } from '../../contract/errors';
import { readTable } from '../../store/table-file';
import { cardField, completeCard, sortFields } from './flat-card';
import { conflictSetRefusal } from './json-card';
import { isBlank, splitList } from './records';

/** A spreadsheet's sums, or the fence that closes a table copied from a chat. */
const isFooter = (cells: string[]): boolean => /^(```|(grand )?totals?:?[\s\d.,]*)$/i.test(cells.join(' ').trim());

/** A row per character. Columns such as Age or Home are facts about the character, so they join the description. */
export function readTableCards(bytes: Uint8Array, file: string): Card[] {
  const { header, rows } = readTable(bytes, file, (cells) => cells.some((cell) => cardField(cell) === 'name'));
  if (header.some((title) => /^(question|query)$/i.test(title))) throw conflictSetRefusal(file);
  const cast = rows.filter(({ cells }) => !isFooter(cells));
  if (cast.length === 0) throw new OffbookError('input', `${file} has only a header. Add a row for each character.`);
  return cast.map(({ line, cells }) => {
    const filled = cells
      .map((cell, column): [string, string] => [header[column]!, cell.replace(/\r\n?/g, '\n').trim()])
      .filter(([, cell]) => cell);
    const { data, rest } = sortFields(filled);
    if (isBlank(data.name)) {
      throw new OffbookError('input', `Line ${line} of ${file} has no name. Fill it in, or remove the row.`);
    }
    const facts = rest.map((fact) => fact.filter(Boolean).join(': ')).join('\n');
    const description = [data.description, facts].filter(Boolean).join('\n\n');
    const tags = typeof data.tags === 'string' ? splitList(data.tags, /[,;|\n]/) : [];
    return completeCard({ ...data, description, tags }, `Line ${line} of ${file}`);
  });
}
