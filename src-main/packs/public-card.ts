import type { Card } from '../contract/cards';

const list = (names: string): string[] => names.split(/\s+/);
const cardFields = list(`name nickname description personality scenario first_mes alternate_greetings mes_example
  system_prompt post_history_instructions creator character_version`);
const entryFields = list(
  'keys secondary_keys content enabled constant selective case_sensitive use_regex insertion_order priority position',
);
const entryExtensions = list(
  'position selectiveLogic vectorized case_sensitive match_whole_words scan_depth exclude_recursion prevent_recursion',
);

function withoutComments(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutComments);
  return typeof value === 'string'
    ? value.replace(/\{\{(?:\/\/|\s*comment\s*:)(?:[^{}]|\{\{[^{}]*\}\})*\}\}/gi, '')
    : value;
}

function pick(from: object | null | undefined, names: string[]): Record<string, unknown> {
  const kept = Object.entries(from ?? {}).filter(([name]) => names.includes(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, withoutComments(value)]));
}

/**
 * The card with only what a turn reads, its greetings and its credit. Players can open a pack, and other tools
 * leave notes, chat names, addresses and paths in a card.
 */
export function publicCard({ spec, spec_version, data }: Card): Card {
  const book = data.character_book;
  const entries = (book?.entries ?? [])
    .filter(({ enabled }) => enabled !== false)
    .map((entry) => ({ ...pick(entry, entryFields), extensions: pick(entry.extensions, entryExtensions) }));
  return {
    spec,
    spec_version,
    data: {
      name: data.name,
      ...pick(data, cardFields),
      ...(book && { character_book: { ...pick(book, list('scan_depth token_budget recursive_scanning')), entries } }),
    },
  };
}
