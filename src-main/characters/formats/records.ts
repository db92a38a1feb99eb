import { basename, extname } from 'node:path/win32';

export type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

/** Makes one of "first_mes", "firstMes" and "First Mes". */
export function foldKey(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

/** Gives the known keys their proper spelling. Where that is there already, a look-alike is left as an unknown field. */
export function respell(fields: Fields, known: string[]): Fields {
  const missing = new Map(known.filter((key) => !Object.hasOwn(fields, key)).map((key) => [foldKey(key), key]));
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => {
      const proper = missing.get(foldKey(key)) ?? key;
      missing.delete(foldKey(key));
      return [proper, value];
    }),
  );
}

export function splitList(text: string, separator = /[,，\n]/): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The name for what has none. Windows' rules, since they take either slash. */
export function nameFromFile(path: string): string {
  return (
    basename(path, extname(path))
      .replace(/\.(card|v[23])$/i, '')
      .trim() || 'Unnamed'
  );
}
