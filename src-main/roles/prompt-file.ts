import { OffbookError } from '../contract/errors';
import type { UploadedFile } from '../contract/files';
import { fold } from '../contract/lookup';
import { bytesOf, decodeText } from '../store/input-files';
import { formatOf } from '../store/list-file';
import { readEntries, textOf } from './records';

export const fewestPrompts = 8;
const mostPrompts = 2048;
const longestPrompt = 2000;
const names = ['instruction', 'instructions', 'prompt', 'prompts', 'question', 'text'];

export function distinct(prompts: string[]): string[] {
  return [...new Map(prompts.map((prompt) => [fold(prompt), prompt])).values()];
}

function promptsIn(file: string, bytes: Uint8Array): string[] {
  const text = decodeText(bytes, file);
  const isTable = /\.[ct]sv$/i.test(file) || text.split(/[\t\r\n]/, 32).some((cell) => names.includes(fold(cell)));
  if (formatOf(file, text) === 'table' && !isTable) {
    // A list's markers would otherwise become part of the direction.
    return text
      .split(/[\r\n]+/)
      .map((line) => textOf(line).replace(/^(?:[-*•]|\d+[.)]) +/, ''))
      .filter(Boolean);
  }
  return readEntries(file, bytes, names).map(({ place, field }) => {
    const prompt = textOf(field(...names));
    if (prompt) return prompt;
    throw new OffbookError('input', `${place} has no "instruction". Fill it in, or remove the entry.`);
  });
}

/** A list of texts or of objects, a table, or plain text with a prompt to a line. */
export function readPromptFile(file: UploadedFile): string[] {
  // Rules and code fences come along when a list is pasted.
  const prompts = distinct(promptsIn(file.name, bytesOf(file)).filter((line) => /^(?!```).*\p{L}/su.test(line)));
  if (prompts.length < fewestPrompts || prompts.length > mostPrompts) {
    throw new OffbookError(
      'input',
      `${file.name} holds ${prompts.length} different prompts. Give from ${fewestPrompts} to ${mostPrompts}.`,
    );
  }
  const long = prompts.find(({ length }) => length > longestPrompt);
  if (!long) return prompts;
  throw new OffbookError(
    'input',
    `In ${file.name}, "${long.slice(0, 40)}…" has over ${longestPrompt} characters. Shorten it.`,
  );
}
