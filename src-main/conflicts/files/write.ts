import { fold } from '../../contract/lookup';
import { kinds, type Kind, type Query } from '../../contract/queries';
import { writeTable } from '../../store/table-file';
import { fieldsNamed, roleRefKinds, type Field, type Layout } from './names';
import { tidy } from './rows';

type Fields = Record<string, unknown>;

/** Each query's extra fields: by their own names where they would be read back the same, and else in one bundle. */
function extraFields(queries: Query[], layout: Layout): Fields[] {
  const names = [...new Set(queries.flatMap(({ extra = {} }) => Object.keys(extra)))];
  const free = new Set(names.filter((name) => name && name === fold(name) && !fieldsNamed([name], layout)[0]));
  const fits = ([name, value]: [string, unknown]): boolean =>
    free.has(name) && (layout !== 'table' || (typeof value === 'string' && value !== '' && value === tidy(value)));
  return queries.map(({ extra = {} }) => {
    const entries = Object.entries(extra);
    const rest = entries.filter((entry) => !fits(entry));
    return {
      ...Object.fromEntries(entries.filter(fits)),
      ...(rest.length > 0 && { offbook_extra: Object.fromEntries(rest) }),
    };
  });
}

function toTable(records: Fields[]): string[][] {
  const always: Field[] = ['character', 'kind', 'question', 'response', 'evidence', 'before_message', 'before_reply'];
  const header = [...new Set([...always, ...records.flatMap(Object.keys)])];
  const cellOf = (value: unknown = ''): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const cells = (record: Fields): string[] =>
    header.map((name) => (Object.hasOwn(record, name) ? cellOf(record[name]) : ''));
  return [header, ...records.map(cells)];
}

const layouts = { json: 'nested', jsonl: 'flat', csv: 'table' } as const;

/** JSON groups the queries by kind, as RoleRef does. The other formats keep their order. */
export function writeConflictFile(
  characterName: string,
  queries: Query[],
  { format, kindNames }: { format: 'json' | 'jsonl' | 'csv'; kindNames: 'roleref' | 'offbook' },
): Uint8Array {
  const nameOf = (kind: Kind): string => (kindNames === 'roleref' ? roleRefKinds[kind] : kind);
  const extras = extraFields(queries, layouts[format]);
  const records = queries.map(({ kind, question, response, evidence, before }, index) => ({
    ...(format !== 'json' && { character: characterName, kind: nameOf(kind) }),
    question,
    response,
    evidence,
    ...(format === 'csv' ? { before_message: before?.message, before_reply: before?.reply } : { before }),
    ...extras[index],
  }));
  if (format === 'csv') return writeTable(toTable(records));
  if (format === 'jsonl') return Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  const lists = kinds.map((kind) => [nameOf(kind), records.filter((_, at) => queries[at]!.kind === kind)] as const);
  return Buffer.from(`${JSON.stringify({ [characterName]: Object.fromEntries(lists) }, null, 2)}\n`);
}
