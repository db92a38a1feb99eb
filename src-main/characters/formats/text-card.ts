import type { Card } from '../../contract/cards';
import { OffbookError } from '../../contract/errors';
import { cardField, cardFromFields } from './flat-card';
import { isRecord, respell } from './records';
import { parseYaml } from './yaml';

/** A heading for any other field is too common in prose ("Notes") to take its text out of the profile. */
const sectionFields = ['personality', 'scenario', 'first_mes', 'mes_example', 'system_prompt'];

const plain = (text: string): string =>
  text
    .replaceAll('*', '')
    .replace(/^_+|_+$/g, '')
    .trim();

function headingOf(line = ''): { level: number; title: string } | undefined {
  const [, marks, title] = /^(#{1,6})\s+(\S.{0,200})$/.exec(line.trim()) ?? [];
  return marks && title ? { level: marks.length, title: plain(title.replace(/(\s#+|:)$/, '')) } : undefined;
}

function labelledName(line: string): string | undefined {
  const [, label = '', name] = /^(?:[-#]{1,6} )?([^:：]{1,20})[:：](.{1,200})$/.exec(plain(line.slice(0, 300))) ?? [];
  return cardField(label) === 'name' ? name?.trim() : undefined;
}

/** The line that gives the name. A "Name:" line under a later heading may be someone else's, so a title beats it. */
function findName(lines: string[]): { index: number; name: string } | undefined {
  const first = lines.findIndex((line) => line.trim());
  const title = headingOf(lines[first])?.title;
  const isName = title && !cardField(title) && !/^character (sheet|profile|card)$/i.test(title);
  const index = lines.findIndex(labelledName);
  if (index >= 0 && !(isName && lines.slice(first + 1, index).some(headingOf))) {
    return { index, name: labelledName(lines[index]!)! };
  }
  return isName ? { index: first, name: title } : undefined;
}

/** Sections named for a field go to it; all else is the description, in its order. */
function splitSections(lines: string[]): [string, string][] {
  const sections = new Map<string, string[]>();
  let open = { field: 'description', level: Infinity };
  for (const line of lines) {
    const heading = headingOf(line);
    const field = (heading && cardField(heading.title)) ?? '';
    if (heading && sectionFields.includes(field)) {
      open = { field, level: heading.level };
      continue;
    }
    if (heading && heading.level <= open.level) open = { field: 'description', level: Infinity };
    if (heading?.title.toLowerCase() === 'description') continue;
    if (!sections.has(open.field)) sections.set(open.field, []);
    sections.get(open.field)!.push(line);
  }
  return [...sections].map(([field, body]) => [field, body.join('\n').trim()]);
}

/** Plain text or Markdown, with LF line endings. */
export function readTextCard(text: string, file: string): Card {
  const [whole = '', yaml = ''] = /^---[ \t]*\n(?=[^\n:]+:)(.*?\n)---[ \t]*(?:\n|$)/s.exec(text.trimStart()) ?? [];
  const matter = yaml ? parseYaml(yaml, `The front matter of ${file}`) : {};
  if (!isRecord(matter)) throw new OffbookError('input', `The front matter of ${file} has no fields. Remove it.`);
  const given = Object.entries(matter);
  const lines = text
    .trimStart()
    .slice(whole.length)
    .split('\n')
    .map((line) => line.trimEnd());

  const isNamed = given.some(([key, value]) => cardField(key) === 'name' && value);
  const found = isNamed ? undefined : findName(lines);
  const name = isNamed ? undefined : (found?.name ?? respell(matter, ['title']).title);
  const sections = splitSections(lines.filter((_, index) => index !== found?.index));
  return cardFromFields([['name', name], ...given, ...sections], file);
}
