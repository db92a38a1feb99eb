import type { Exchange } from '../contract/queries';
import type { Conversation, Message } from '../engine/protocol';
import type { Character } from './character';
import { findLore } from './lore-search';

/** Raise this when a prompt changes: it marks tunings as stale and bank gates as unusable. */
export const promptVersion = 1;

export function contextFor(character: Character, history: Exchange[]): Message[] {
  return [
    { role: 'system', content: character.profile },
    ...history.flatMap(({ message, reply }): Message[] => [
      { role: 'user', content: message },
      { role: 'assistant', content: reply },
    ]),
  ];
}

export interface PromptExtras {
  /** Finds something to remember in place of the lore. */
  recall?: (message: string) => string | undefined;
  /** Said to the model along with the lore. */
  instruction?: string;
  lorePlacement?: 'note' | 'message';
  opening?: string;
}

/**
 * The prompt for one turn. Lore is shown for this turn only and never enters the history, so the history's
 * tokens stay the same from turn to turn, and stay cached.
 */
export function conversationFor(
  character: Character,
  history: Exchange[],
  message: string,
  { recall, instruction, lorePlacement = 'note', opening }: PromptExtras = {},
): Conversation {
  const lore = recall?.(message) ?? findLore(character, message, history.at(-1))?.content;
  const note = [lore && `You remember: ${lore}`, character.reminder, instruction].filter(Boolean).join('\n\n');
  const turn: Message[] =
    note && lorePlacement === 'note'
      ? [
          { role: 'system', content: note },
          { role: 'user', content: message },
        ]
      : [{ role: 'user', content: note ? `${message}\n\n${note}` : message }];
  return { context: contextFor(character, history), turn, focus: message, opening };
}
