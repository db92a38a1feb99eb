import { z } from 'zod';
import { cardSchema, lorebookSchema, type Card, type Lorebook } from '../../contract/cards';
import { checkShape } from '../../store/input-files';
import { isBlank, isRecord, nameFromFile, respell, splitList, type Fields } from './records';

function asText(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asText).join('\n');
  if (isRecord(value)) return JSON.stringify(value);
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}

export function asFlag(value: unknown): boolean | undefined {
  const word = String(asText(value)).trim();
  if (/^(true|yes|1)$/i.test(word)) return true;
  return /^(false|no|0)$/i.test(word) ? false : undefined;
}

function asList(value: unknown, key: string): unknown[] {
  if (Array.isArray(value)) return value.filter((item) => item !== null);
  if (isBlank(value)) return [];
  // A greeting's commas are part of its prose.
  return typeof value === 'string' && !key.endsWith('greetings') ? splitList(value) : [value];
}

/** Gives a value the type that the schema wants. What fits, or has no evident reading, comes back as it is. */
function mend(schema: z.core.$ZodType, value: unknown, key = ''): unknown {
  if (value === null || value === undefined) return value;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return mend(schema.unwrap(), value, key);
  if (schema instanceof z.ZodString) return asText(value);
  if (schema instanceof z.ZodArray) return asList(value, key).map((item) => mend(schema.element, item));
  if (schema instanceof z.ZodObject && isRecord(value)) {
    const shape: z.core.$ZodShape = schema.shape;
    const fields = respell(value, [...Object.keys(shape), 'spec_version', 'extensions', 'assets']);
    for (const [name, inner] of Object.entries(shape)) {
      if (name in fields) fields[name] = mend(inner, fields[name], name);
    }
    return fields;
  }
  if (z.safeParse(schema, value).success) return value;
  // Tools write "", [] or false where they mean nothing.
  if (value === false || isBlank(asText(value))) return null;
  return schema instanceof z.ZodBoolean ? (asFlag(value) ?? value) : value;
}

export function mendCard(card: Fields & { data: Fields }, file: string): Card {
  const data = respell(card.data, ['name']);
  if (isBlank(data.name)) data.name = nameFromFile(file);
  return checkShape(cardSchema, mend(cardSchema, { ...card, data }), file, 'a character card');
}

export function mendLorebook(book: Fields, file: string): Lorebook {
  return checkShape(lorebookSchema, mend(lorebookSchema, book), file, 'a lorebook');
}
