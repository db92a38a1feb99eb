import type { Card } from '../contract/cards';

export interface LoreEntry {
  keys: string[];
  content: string;
}

/** A card as the model sees it: macros filled in, disabled lore left out. */
export interface Character {
  id: string;
  name: string;
  description: string;
  /** The system message. */
  profile: string;
  /** The card's instructions to go after the history; often empty. */
  reminder: string;
  /** The entries that are brought in when a message touches them. */
  lore: LoreEntry[];
}

export const playerName = 'Player';

export function fillMacros(text: string, name: string, original = ''): string {
  // One pass with a function, so that nothing in a name is read as a macro or a replacement pattern.
  return text
    .replace(/\{\{(?:char|user|original)\}\}|<(?:bot|user)>/gi, (macro) => {
      if (/original/i.test(macro)) return original;
      return /user/i.test(macro) ? playerName : name;
    })
    .replaceAll('\r\n', '\n')
    .trim();
}

export function characterFromCard(id: string, { data }: Card): Character {
  const name = data.name.trim();
  const fill = (text: string | null | undefined, original?: string): string => fillMacros(text ?? '', name, original);
  const section = (title: string, text: string): string => text && `${title}${text}`;
  const entries = (data.character_book?.entries ?? []).filter(
    (entry) => entry.enabled !== false && entry.content?.trim(),
  );

  const instruction = `You are ${name}. Stay in character, and reply in the first person in one to three sentences.`;
  const description = fill(data.description);
  const profile = [
    fill(data.system_prompt, instruction) || instruction,
    description,
    ...entries.filter((entry) => entry.constant).map((entry) => fill(entry.content)),
    section('Personality: ', fill(data.personality)),
    section('Scene: ', fill(data.scenario)),
    section(`How ${name} talks:\n`, fill(data.mes_example?.replace(/<START>\s*/gi, ''))),
  ];
  return {
    id,
    name,
    description,
    profile: profile.filter(Boolean).join('\n\n'),
    reminder: fill(data.post_history_instructions),
    lore: entries
      .filter((entry) => !entry.constant)
      .map((entry) => ({
        keys: (entry.keys ?? []).map((key) => fill(key)).filter(Boolean),
        content: fill(entry.content),
      })),
  };
}
