import { isDeepStrictEqual } from 'node:util';
import type { Card } from '../../contract/cards';
import { blankCard } from './bundle';
import { mendCard } from './mend';
import { foldKey, isBlank, isRecord, type Fields } from './records';

/** What V1, text-generation-webui and people's own columns and headings call each field, the surest first. */
const synonyms = {
  name: ['char name', 'character name', 'full name', 'character', 'char', 'npc', 'npc name'],
  description: [
    'char persona',
    'context',
    'persona',
    'profile',
    'character description',
    'desc',
    'bio',
    'biography',
    'backstory',
    'background',
  ],
  personality: ['traits', 'personality traits', 'personality summary'],
  scenario: ['world scenario', 'scene', 'setting'],
  first_mes: ['char greeting', 'greeting', 'first message', 'opening line', 'opening message'],
  mes_example: ['example dialogue', 'example dialog', 'example messages', 'dialogue examples', 'examples'],
  system_prompt: [],
  post_history_instructions: [],
  alternate_greetings: ['alternate greeting'],
  group_only_greetings: [],
  nickname: [],
  creator: ['author'],
  creator_notes: ['creator comment', 'notes'],
  character_version: [],
  tags: [],
  character_book: [],
};
type CardField = keyof typeof synonyms;

const meanings = new Map(
  Object.entries(synonyms).flatMap(([field, others]) =>
    [field, ...others].map((key, rank) => [foldKey(key), { field: field as CardField, rank }]),
  ),
);

export function cardField(key: string): CardField | undefined {
  return meanings.get(foldKey(key))?.field;
}

/** Sorts labelled values into card fields and the rest. A second value for a field is among the rest, if it differs. */
export function sortFields(labelled: [string, unknown][]): { data: Fields; rest: [string, unknown][] } {
  const rank = (key: string): number => meanings.get(foldKey(key))?.rank ?? meanings.size;
  const data: Fields = {};
  const rest: [string, unknown][] = [];
  for (const [key, value] of labelled.toSorted(([a], [b]) => rank(a) - rank(b))) {
    const field = cardField(key);
    if (field && (isBlank(value) || isDeepStrictEqual(data[field], value))) continue;
    if (field && !(field in data)) data[field] = value;
    else if (field === 'description' && typeof data[field] === 'string' && typeof value === 'string') {
      data[field] += `\n\n${value}`;
    } else rest.push([key, value]);
  }
  return { data, rest };
}

/** A complete V2 card from some of its fields. */
export function completeCard(data: Fields, file: string): Card {
  const blank = blankCard('');
  return mendCard({ ...blank, data: { ...blank.data, ...data } }, file);
}

/** What has no place in a card goes to `extensions`, where other tools keep it too. */
export function cardFromFields(labelled: [string, unknown][], file: string): Card {
  const { data, rest } = sortFields(labelled);
  const spread = rest.flatMap(([key, value]): [string, unknown][] =>
    key === 'extensions' && isRecord(value) ? Object.entries(value) : [[key, value]],
  );
  return completeCard({ ...data, extensions: Object.fromEntries(spread) }, file);
}

/** A name and a description are not enough beside unknown keys: a package.json has those. */
export function isFlatCard(fields: Fields): boolean {
  const keys = Object.keys(fields);
  const isTelling = (key: string): boolean =>
    ['personality', 'first_mes', 'mes_example'].includes(cardField(key) ?? '') ||
    /^(char(name|persona)|persona|backstory|bio(graphy)?)$/.test(foldKey(key));
  const isOwnField = (key: string): boolean => cardField(key) !== undefined && !isRecord(fields[key]);
  if (keys.filter(isOwnField).some(isTelling)) return true;
  const known = keys.filter(isOwnField).map(cardField);
  if (!known.includes('name')) return false;
  return known.length === keys.length || known.includes('scenario') || keys.some((key) => foldKey(key) === 'context');
}
