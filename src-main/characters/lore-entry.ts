import { eventOf, type CardEntry, type StoryEvent } from '../contract/cards';
import { fillMacros } from './macros';

export interface KeyStyle {
  caseSensitive: boolean;
  /** Every key is a regular expression, not only one written between slashes. */
  regex: boolean;
  /** Left out, a key matches at the start of a word, so that it finds its plural. */
  wholeWords?: boolean;
}

/** Further keys, of which some, all, none or not all must be there. */
export interface Condition {
  keys: string[];
  need: 'some' | 'notAll' | 'none' | 'all';
}

export interface LoreEntry {
  keys: string[];
  content: string;
  /** The content with its macros still in it. */
  template: string;
  constant: boolean;
  /** Also active when it is the best match for the message, key or no key. */
  bySubject: boolean;
  style: KeyStyle;
  conditions: Condition[];
  /** In the character's replies so far. */
  onlyAfter: number;
  onlyEvery: number;
  scanDepth?: number;
  beforeDescription: boolean;
  order: number;
  priority: number;
  /** Whether other entries' content can activate it, and its content others. */
  recursion: { target: boolean; source: boolean };
  event?: StoryEvent;
}

/** In the order of SillyTavern's `selectiveLogic`. */
const needs = ['some', 'notAll', 'none', 'all'] as const;
const knownDecorators = new Set(
  'activate dont_activate activate_only_after activate_only_every scan_depth position additional_keys exclude_keys'.split(
    ' ',
  ),
);

/** Cards hold numbers as text too, and "" for none. */
export function numberIn(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

/** Takes out V3's `@@` lines. One with `@@@` stands in for the line above it, if that is unknown. */
function splitDecorators(content: string): { text: string; decorators: Map<string, string> } {
  const decorators = new Map<string, string>();
  let settled = false;
  const text = content.replace(
    /^[ \t]*@@(@?)(\w*)(.*)(?:\r?\n)?/gm,
    (_, fallback: string, name: string, value: string) => {
      if (fallback && settled) return '';
      settled = knownDecorators.has(name);
      if (settled && !decorators.has(name)) decorators.set(name, value.trim());
      return '';
    },
  );
  return { text, decorators };
}

/** Nothing for an entry that can never be active. */
export function readLoreEntry(entry: CardEntry, name: string): LoreEntry | undefined {
  const { text, decorators } = splitDecorators(entry.content ?? '');
  const forced = decorators.has('activate');
  if (entry.enabled === false || !text.trim() || (decorators.has('dont_activate') && !forced)) return undefined;

  const tavern = entry.extensions ?? {};
  const fillKeys = (keys?: string[] | null): string[] =>
    (keys ?? []).map((key) => fillMacros(key, { name })).filter(Boolean);
  const listed = (decorator: string): string[] => fillKeys(decorators.get(decorator)?.split(','));
  // SillyTavern sets `use_regex` on every entry, and means by it only that a key may stand between slashes.
  const regex = entry.use_regex === true && !('position' in tavern || 'selectiveLogic' in tavern);
  const conditions: Condition[] = [
    {
      keys: entry.selective && !regex ? fillKeys(entry.secondary_keys) : [],
      need: needs[numberIn(tavern.selectiveLogic) ?? 0] ?? 'some',
    },
    { keys: listed('additional_keys'), need: 'some' },
    { keys: regex ? [] : listed('exclude_keys'), need: 'none' },
  ];
  const order = numberIn(entry.insertion_order) ?? 0;
  const position = decorators.get('position') ?? entry.position;
  return {
    keys: fillKeys(entry.keys),
    content: fillMacros(text, { name }),
    template: text,
    constant: forced || entry.constant === true,
    bySubject: tavern.vectorized === true,
    style: {
      caseSensitive: (entry.case_sensitive ?? tavern.case_sensitive) === true,
      regex,
      wholeWords: typeof tavern.match_whole_words === 'boolean' ? tavern.match_whole_words : undefined,
    },
    conditions: forced ? [] : conditions.slice(entry.constant ? 1 : 0).filter(({ keys }) => keys.length > 0),
    onlyAfter: (!forced && numberIn(decorators.get('activate_only_after'))) || 0,
    onlyEvery: (!forced && numberIn(decorators.get('activate_only_every'))) || 1,
    scanDepth: numberIn(decorators.get('scan_depth')) ?? numberIn(tavern.scan_depth),
    beforeDescription: position === 'before_char' || position === 'before_desc' || position === 0,
    order,
    priority: numberIn(entry.priority) ?? order,
    recursion: { target: tavern.exclude_recursion !== true, source: tavern.prevent_recursion !== true },
    event: eventOf(entry),
  };
}

export function isConditional({ conditions, onlyAfter, onlyEvery }: LoreEntry): boolean {
  return conditions.length > 0 || onlyAfter > 0 || onlyEvery > 1;
}
