import type { Card } from '../contract/cards';
import { isConditional, numberIn, readLoreEntry, type LoreEntry } from './lore-entry';
import { fillMacros } from './macros';
import { looksEnglish } from './words';

/** A card as the model sees it: macros filled in, disabled lore left out. */
export interface Character {
  id: string;
  name: string;
  /** What `{{char}}` stands for. */
  nickname: string;
  description: string;
  personality: string;
  /** The system message. */
  profile: string;
  /** The card's instructions to go after the history; often empty. */
  reminder: string;
  /** The entries that are always active, and so part of the profile. */
  standingLore: LoreEntry[];
  /** The entries that a turn may bring in. */
  lore: LoreEntry[];
  /** The depth is in messages, and the budget in tokens. */
  scan: { depth: number; budget?: number; recursive: boolean };
}

/** The player's message and the reply before it. */
const defaultScanDepth = 2;

export function characterFromCard(id: string, { data }: Card): Character {
  const name = data.name.trim();
  const nickname = data.nickname?.trim() || name;
  const fill = (text: string | null | undefined, original?: string): string =>
    fillMacros(text ?? '', { name: nickname, original });
  const section = (title: string, text: string): string => text && `${title}${text}`;
  const book = data.character_book;
  const entries = (book?.entries ?? []).flatMap((entry) => readLoreEntry(entry, nickname) ?? []);
  const isStanding = (entry: LoreEntry): boolean => entry.constant && !isConditional(entry);
  const standingLore = entries.filter(isStanding).sort((a, b) => a.order - b.order);
  const standing = (before: boolean): string[] =>
    standingLore.filter((entry) => entry.beforeDescription === before).map(({ content }) => content);

  const instruction = `You are ${name}. Stay in character, and reply in the first person in one to three sentences.`;
  const [description, personality] = [fill(data.description), fill(data.personality)];
  const profile = [
    fill(data.system_prompt, instruction) || instruction,
    ...standing(true),
    description,
    ...standing(false),
    section('Personality: ', personality),
    section('Scene: ', fill(data.scenario)),
    section(`How ${name} talks:\n`, fill(data.mes_example?.replace(/<START>\s*/gi, ''))),
  ];
  return {
    id,
    name,
    nickname,
    description,
    personality,
    profile: profile.filter(Boolean).join('\n\n'),
    reminder: fill(data.post_history_instructions),
    standingLore,
    lore: entries.filter((entry) => !isStanding(entry)),
    scan: {
      depth: numberIn(book?.scan_depth) ?? defaultScanDepth,
      budget: numberIn(book?.token_budget) || undefined,
      recursive: book?.recursive_scanning === true,
    },
  };
}

export function speaksEnglish({ description, lore }: Character): boolean {
  return looksEnglish([description, ...lore.slice(0, 5).map(({ content }) => content)].join(' '));
}
