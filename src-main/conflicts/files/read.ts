import { z } from 'zod';
import { OffbookError } from '../../contract/errors';
import { longestMessage } from '../../contract/limits';
import { fold } from '../../contract/lookup';
import { exchangeSchema, kinds, type Kind, type PlayerMessage } from '../../contract/queries';
import { checkShape, parseJsonText } from '../../store/input-files';
import { queryId, type UnplacedQuery } from '../query-id';
import { kindNamed } from './names';
import { chooseCharacter, readRows, tidy, type Row } from './rows';

const optionalText = (longest: number): z.ZodType<string | null | undefined> => z.string().max(longest).nullish();
const longText = optionalText(100_000);
const fieldsSchema = z.object({
  kind: optionalText(100),
  question: z.string().max(longestMessage).regex(/\S/, 'is empty'),
  response: longText,
  evidence: longText,
  before: exchangeSchema.nullish(),
  before_message: optionalText(longestMessage),
  before_reply: longText,
});
const extraSchema = z.record(z.string(), z.unknown());

function parseKind(name: string, place: string): Kind | undefined {
  const kind = kindNamed(name);
  if (kind || name.trim() === '') return kind;
  const unknown = JSON.stringify(name);
  throw new OffbookError('input', `${place} has the unknown kind ${unknown}. Use one of ${kinds.join(', ')}.`);
}

function parseExtra({ place, fields, extra }: Row): Record<string, unknown> {
  const own = Object.fromEntries(extra);
  const packed = typeof fields.offbook_extra === 'string' ? fields.offbook_extra.trim() : fields.offbook_extra;
  if (!packed) return own;
  const name = `${place}, "offbook_extra",`;
  const json = typeof packed === 'string' ? parseJsonText(packed, name) : packed;
  return { ...checkShape(extraSchema, json, name, 'an object'), ...own };
}

function parseRow(row: Row): Omit<UnplacedQuery, 'id' | 'kind'> & { kind: Kind | undefined } {
  const { evidence } = row.fields;
  const given = Array.isArray(evidence) ? { ...row.fields, evidence: evidence.join('\n') } : row.fields;
  const fields = checkShape(fieldsSchema, given, row.place, 'a query');
  const turn = { message: tidy(fields.before_message ?? ''), reply: tidy(fields.before_reply ?? '') };
  const before = fields.before ?? (turn.message || turn.reply ? turn : undefined);
  const extra = parseExtra(row);
  // Tunings and shipped gates hold digests of these objects, so the order of the keys must stay.
  return {
    question: tidy(fields.question),
    ...(before && { before }),
    response: tidy(fields.response ?? ''),
    evidence: tidy(fields.evidence ?? ''),
    ...(Object.keys(extra).length > 0 && { extra }),
    kind: parseKind(fields.kind ?? '', row.place),
  };
}

/** The rows of one character, and the names that the file gives it. */
function readOwnRows(file: string, bytes: Uint8Array, characterName: string): { rows: Row[]; owners: string[] } {
  const rows = readRows(file, bytes, characterName);
  const ownerOf = ({ fields: { character } }: Row): string =>
    typeof character === 'string' || typeof character === 'number' ? String(character) : '';
  const spellings = [...new Set(rows.map(ownerOf))].filter(fold);
  const names = [...new Map(spellings.map((name) => [fold(name), tidy(name)])).values()];
  const owner = chooseCharacter(names, characterName, file);
  if (owner === undefined) return { rows, owners: [] };
  if (names.length === 1) return { rows, owners: [owner] };
  const unowned = rows.find((row) => ownerOf(row).trim() === '');
  if (unowned) {
    throw new OffbookError('input', `${unowned.place} names no character, and the file has several. Fill it in.`);
  }
  const own = new Set(spellings.filter((name) => fold(name) === fold(owner)));
  return { rows: rows.filter((row) => own.has(ownerOf(row))), owners: [owner] };
}

/**
 * Each query once. One that is listed under two kinds is refused, as either could be meant.
 * `owners` are the names that the file gives their character, which need not be `characterName`.
 */
export function readConflictFile(
  file: string,
  bytes: Uint8Array,
  characterName: string,
): { queries: UnplacedQuery[]; owners: string[] } {
  const { rows, owners } = readOwnRows(file, bytes, characterName);
  const queries = new Map<string, UnplacedQuery>();
  for (const row of rows) {
    const query = parseRow(row);
    const { kind } = query;
    if (!kind) throw new OffbookError('input', `${row.place} has no "kind". Give it one of ${kinds.join(', ')}.`);
    const id = queryId(query);
    const first = queries.get(id) ?? { id, ...query, kind };
    if (first.kind !== kind) {
      const listed = `${JSON.stringify(query.question)} is listed as both ${first.kind} and ${kind}`;
      throw new OffbookError('input', `${row.place}: ${listed}. Remove one.`);
    }
    first.response ||= query.response;
    first.evidence ||= query.evidence;
    queries.set(id, first);
  }
  if (queries.size === 0) throw new OffbookError('input', `${file} holds no queries. Add some and try again.`);
  return { queries: [...queries.values()], owners };
}

/** Every message in the file's order, repeats and those without a kind included. */
export function readMessageFile(
  file: string,
  bytes: Uint8Array,
  characterName: string,
): (PlayerMessage & { kind?: Kind })[] {
  return readOwnRows(file, bytes, characterName).rows.map((row) => {
    const { question, before, kind } = parseRow(row);
    return { question, ...(before && { before }), ...(kind && { kind }) };
  });
}
