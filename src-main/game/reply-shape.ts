import { z } from 'zod';
import { describeIssue, OffbookError } from '../contract/errors';

/** A game's JSON schema, cut in two. */
export interface ReplyShape {
  /** The property that holds the spoken words. */
  spoken: string;
  longestLine: number;
  /** The other properties, if any, as a schema whose every value is short. */
  fields?: { type: 'object'; properties: Record<string, Field> };
}

export interface Field {
  description?: string;
  enum?: unknown[];
  [keyword: string]: unknown;
}

export const spokenNames = [
  'line',
  'text',
  'reply',
  'speech',
  'dialogue',
  'say',
  'response',
  'message',
  'content',
  'answer',
];
const mostValues = 32;
const longestText = 80;
const mostItems = 3;
const mostSteps = 101;

const literal = z.union([z.string().max(200), z.number(), z.boolean(), z.null()]);
const size = z.number().int().min(0);
const nodeSchema = z.object({
  $ref: z.string().optional(),
  type: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
  description: z.string().optional(),
  const: literal.optional(),
  enum: z.array(literal).min(1).max(256).optional(),
  anyOf: z.array(z.unknown()).min(1).optional(),
  oneOf: z.array(z.unknown()).min(1).optional(),
  properties: z.record(z.string().max(100), z.unknown()).optional(),
  items: z.unknown().optional(),
  minItems: size.max(8).optional(),
  maxItems: size.optional(),
  minLength: size.max(longestText).optional(),
  maxLength: size.optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  exclusiveMinimum: z.number().optional(),
  exclusiveMaximum: z.number().optional(),
});
type SchemaNode = z.infer<typeof nodeSchema>;
const unsupported = ['allOf', 'not', 'if', 'pattern', 'format', 'multipleOf', 'prefixItems', 'uniqueItems'];

function refuse(problem: string): OffbookError {
  return new OffbookError('input', `The JSON schema cannot be followed: ${problem}. Simplify it.`);
}

/** A grammar cannot count, so a number with a bound becomes a list of values. */
function numberField(node: SchemaNode, whole: boolean): Field {
  const nudge = whole ? 1 : 0.01;
  // Generators of schemas write the largest safe integer for "no bound".
  const real = (bound: number | undefined): number | undefined =>
    Math.abs(bound ?? Infinity) < 1e9 ? bound : undefined;
  const low = real(node.minimum ?? (node.exclusiveMinimum ?? Infinity) + nudge);
  const high = real(node.maximum ?? (node.exclusiveMaximum ?? Infinity) - nudge);
  if (low === undefined && high === undefined) return { type: whole ? 'integer' : 'number' };
  const [from, to] = [low ?? high! - 100, high ?? low! + 100];
  const [first, last] = whole ? [Math.ceil(from), Math.floor(to)] : [from, to];
  if (first > last) throw refuse('a minimum is above its maximum');
  const steps = whole ? Math.min(mostSteps, last - first + 1) : 11;
  const values = Array.from({ length: steps }, (_, step) => first + ((last - first) * step) / Math.max(1, steps - 1));
  const tidy = (value: number): number =>
    whole ? Math.round(value) : Math.min(last, Math.max(first, Number(value.toPrecision(6))));
  return { enum: [...new Set(values.map(tidy))] };
}

export function readReplyShape(root: unknown): ReplyShape {
  let visits = 0;
  const open = (json: unknown): SchemaNode => {
    if (++visits > mostValues) throw refuse(`it has more than ${mostValues} parts, or refers to itself`);
    const parsed = nodeSchema.safeParse(json);
    if (!parsed.success) throw refuse(describeIssue(parsed.error));
    const keyword = unsupported.find((one) => one in (json as object));
    if (keyword) throw refuse(`"${keyword}" is not supported`);
    const steps = parsed.data.$ref?.split('/').slice(1);
    return steps
      ? open(steps.reduce((at, step) => (at as Record<string, unknown> | undefined)?.[step], root))
      : parsed.data;
  };

  const typed = (node: SchemaNode, type: string): Field => {
    const { minLength = 0, maxLength = longestText, minItems = 0, maxItems = mostItems } = node;
    if (type === 'string') return { type, minLength, maxLength: Math.min(maxLength, longestText) };
    if (type === 'integer' || type === 'number') return numberField(node, type === 'integer');
    if (type === 'boolean' || type === 'null') return { type };
    if (type === 'array') {
      return {
        type,
        items: field(open(node.items ?? {})),
        minItems,
        maxItems: Math.max(minItems, Math.min(maxItems, mostItems)),
      };
    }
    if (type !== 'object') throw refuse(`"${type}" is not a type`);
    return {
      type,
      properties: Object.fromEntries(
        Object.entries(node.properties ?? {}).map(([name, inner]) => [name, field(open(inner))]),
      ),
    };
  };
  const field = (node: SchemaNode): Field => {
    const description = node.description?.slice(0, 200);
    const values = node.const === undefined ? node.enum : [node.const];
    if (values) return { description, enum: values };
    const types = new Set([node.type ?? (node.properties ? 'object' : 'string')].flat());
    const choices =
      (node.anyOf ?? node.oneOf)?.map((one) => field(open(one))) ?? [...types].map((type) => typed(node, type));
    return { description, ...(choices.length > 1 ? { oneOf: choices } : choices[0]) };
  };

  const properties = Object.entries(open(root).properties ?? {}).map(([name, json]) => ({ name, node: open(json) }));
  const texts = properties.filter(
    ({ node }) => [node.type].flat().includes('string') && !node.enum && node.const === undefined,
  );
  const named = spokenNames.flatMap((wanted) => texts.filter(({ name }) => name.toLowerCase() === wanted));
  const line = named[0] ?? (texts.length === 1 ? texts[0] : undefined);
  if (!line)
    throw new OffbookError(
      'input',
      'The JSON schema has no clear place for the spoken words. Add a string property called "line".',
    );
  const others = properties.filter((one) => one !== line).map(({ name, node }) => [name, field(node)] as const);
  return {
    spoken: line.name,
    longestLine: line.node.maxLength ?? Infinity,
    fields: others.length > 0 ? { type: 'object', properties: Object.fromEntries(others) } : undefined,
  };
}
