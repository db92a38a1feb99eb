import { z } from 'zod';
import { OffbookError } from '../contract/errors';
import { exchangeSchema, longestMessage, type Kind, type Query } from '../contract/queries';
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
const tidy = (text: string): string => text.replaceAll('\r\n', '\n').normalize().trim();
const fold = (text: string): string => tidy(text).toLowerCase().replace(/\s+/g, ' ');

const optionalText = z.string().max(100_000).nullish().transform((text) => tidy(text ?? ''));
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
export function queryId({ question, before }: Pick<Query, 'question' | 'before'>): string {
  return digest([fold(question), before ? fold(before.message) : ''], 12);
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

/**
 * Reads `{character: {kind: [{question, response, evidence}]}}`, or the inner object alone.
 * With `name`, a file that holds several characters gives that one's queries.
 */
export function parseRoleRef(json: unknown, name: string, file: string): UnplacedQuery[] {
  const whole = checkShape(z.record(z.string(), z.unknown()), json, file, 'a conflict set');
  const lists = checkShape(z.record(z.string(), z.array(z.unknown())), chooseCharacter(whole, name, file), file, 'a conflict set');

  const queries = new Map<string, UnplacedQuery>();
  for (const [kindName, rows] of Object.entries(lists)) {
    const kind = kindNames.get(kindName.toLowerCase().replace(/[^a-z]/g, ''));
    if (!kind) {
      throw new OffbookError('input', `${file} has the unknown kind "${kindName}". Use answerable, setting, profile, fact or absent.`);
    }
    for (const [index, row] of rows.entries()) {
      if (isBlank(row)) continue;
      const place = `Entry ${index + 1} of "${kindName}" in ${file}`;
      const { question, response, evidence, before, ...extra } = checkShape(rowSchema, row, place, 'a query');
      const query: UnplacedQuery = { id: '', kind, question, response, evidence, ...(before && { before }) };
      query.id = queryId(query);
      if (Object.keys(extra).length > 0) query.extra = extra;
      const twin = queries.get(query.id);
      if (twin && twin.kind !== kind) {
        throw new OffbookError('input', `${file} lists ${JSON.stringify(question)} as both ${twin.kind} and ${kind}. Remove one.`);
      }
      queries.set(query.id, twin ?? query);
    }
  }
  if (queries.size === 0) throw new OffbookError('input', `${file} holds no queries. Add some and try again.`);
  return [...queries.values()];
}
