import { z } from 'zod';
import { OffbookError } from '../contract/errors';
import { longestMessage } from '../contract/limits';
import { fold } from '../contract/lookup';
import { exchangeSchema, kinds, type Kind, type PlayerMessage, type Query } from '../contract/queries';
import { digest } from '../store/digest';
import { checkShape } from '../store/input-files';

export type UnplacedQuery = Omit<Query, 'topic' | 'split'>;

/** By RoleRef's names and by ours, in lower case with all but letters removed. */
const kindNames = new Map<string, Kind>([
  ['answerable', 'answerable'],
  ['outseries', 'setting'],
  ['setting', 'setting'],
  ['contextconflict', 'profile'],
  ['profile', 'profile'],
  ['fake', 'fact'],
  ['fact', 'fact'],
  ['absent', 'absent'],
]);

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const tidy = (text: string): string => text.replaceAll('\r\n', '\n').replaceAll('\u00a0', ' ').normalize().trim();

const optionalText = z
  .string()
  .max(100_000)
  .nullish()
  .transform((text) => tidy(text ?? ''));
const rowSchema = z.preprocess(
  (row) => {
    if (typeof row === 'string') return { question: row };
    return isObject(row) ? Object.fromEntries(Object.entries(row).map(([key, value]) => [fold(key), value])) : row;
  },
  z.looseObject({
    question: z.string().max(longestMessage).transform(tidy).pipe(z.string().min(1, 'is empty')),
    response: optionalText,
    evidence: z.preprocess((value) => (Array.isArray(value) ? value.join('\n') : value), optionalText),
    before: exchangeSchema.nullish(),
  }),
);

/** The same message in the same place is the same query, whatever its label. */
export function queryId({ question, before }: PlayerMessage): string {
  const bare = (text: string): string => fold(text).replace(/(?<=[^.!?…\s])[.!?…\s]+$/, '');
  return digest([bare(question), bare(before?.message ?? '')], 12);
}

function isBlank(row: unknown): boolean {
  if (isObject(row)) return Object.values(row).every(isBlank);
  return row === null || (typeof row === 'string' && row.trim() === '');
}

function chooseCharacter(json: Record<string, unknown>, name: string, file: string): Record<string, unknown> {
  if (Object.values(json).some(Array.isArray)) return json;
  const names = Object.keys(json).filter((key) => isObject(json[key]));
  const key = names.length === 1 ? names[0] : names.find((candidate) => fold(candidate) === fold(name));
  if (key !== undefined) return json[key] as Record<string, unknown>;
  const found = names.length > 0 ? `queries for ${names.slice(0, 8).join(', ')}, but none for ${name}` : 'no queries';
  throw new OffbookError('input', `${file} has ${found}. It should look like {"${name}": {"answerable": [...], ...}}.`);
}

function parseRow(row: unknown, place: string): Omit<UnplacedQuery, 'kind'> {
  const { question, response, evidence, before, ...extra } = checkShape(rowSchema, row, place, 'a query');
  const message = { question, ...(before && { before }) };
  return { id: queryId(message), ...message, response, evidence, ...(Object.keys(extra).length > 0 && { extra }) };
}

function parseRows(rows: unknown[], listName: string): Omit<UnplacedQuery, 'kind'>[] {
  return rows.flatMap((row, index) => (isBlank(row) ? [] : [parseRow(row, `Entry ${index + 1} of ${listName}`)]));
}

/** Reads `{character: {kind: [query]}}`, or the inner object alone. Of several characters, it takes `name`. */
function parseLabelled(json: unknown, name: string, file: string): UnplacedQuery[] {
  const what = 'a conflict set';
  const whole = checkShape(z.record(z.string(), z.unknown()), json, file, what);
  const lists = checkShape(z.record(z.string(), z.array(z.unknown())), chooseCharacter(whole, name, file), file, what);
  return Object.entries(lists).flatMap(([kindName, rows]) => {
    const kind = kindNames.get(kindName.toLowerCase().replace(/[^a-z]/g, ''));
    if (!kind) {
      throw new OffbookError('input', `${file} has the unknown kind "${kindName}". Use one of ${kinds.join(', ')}.`);
    }
    return parseRows(rows, `"${kindName}" in ${file}`).map((query) => ({ ...query, kind }));
  });
}

/** Each query once. One that is listed under two kinds is refused, as either could be meant. */
export function parseConflictSet(json: unknown, name: string, file: string): UnplacedQuery[] {
  const queries = new Map<string, UnplacedQuery>();
  for (const query of parseLabelled(json, name, file)) {
    const first = queries.get(query.id) ?? query;
    if (first.kind !== query.kind) {
      const question = JSON.stringify(query.question);
      throw new OffbookError('input', `${file} lists ${question} as both ${first.kind} and ${query.kind}. Remove one.`);
    }
    queries.set(query.id, {
      ...first,
      response: first.response || query.response,
      evidence: first.evidence || query.evidence,
    });
  }
  if (queries.size === 0) throw new OffbookError('input', `${file} holds no queries. Add some and try again.`);
  return [...queries.values()];
}

/** Every message of a conflict set, or of a plain list without kinds, in the file's order. */
export function parseMessages(json: unknown, name: string, file: string): (PlayerMessage & { kind?: Kind })[] {
  return Array.isArray(json) ? parseRows(json, file) : parseLabelled(json, name, file);
}

/** The other character that the file is for, if any. A name that nobody has is taken for a nickname. */
export function namesOther(json: unknown, name: string, cast: { name: string }[]): string | undefined {
  const keys = isObject(json) ? Object.keys(json).map(fold) : [];
  return keys.includes(fold(name)) ? undefined : cast.find((other) => keys.includes(fold(other.name)))?.name;
}
