import type { Exchange } from '../contract/queries';
import type { GameText } from '../contract/turns';
import type { Conversation, Message } from '../engine/protocol';
import type { Character } from './character';
import { activeLore } from './lore-activation';
import { findLore } from './lore-search';
import { fillMacros } from './macros';

/** Raise this when the gate's prompt changes: it marks tunings as stale and bank gates as unusable. */
export const promptVersion = 1;

export function contextFor(character: Character, history: Exchange[], game?: GameText): Message[] {
  return [
    { role: 'system', content: character.profile },
    ...(game?.lasting ? [{ role: 'system' as const, content: game.lasting }] : []),
    ...history.flatMap(({ message, reply }): Message[] => [
      { role: 'user', content: message },
      { role: 'assistant', content: reply },
    ]),
  ];
}

export type Recall = (character: Character, history: Exchange[], message: string) => string | undefined;

/** The one entry that the message is about. A player who gets a detail wrong often misses the entry's keys too. */
export const checkedLore: Recall = (character, history, message) => findLore(character, message, history)?.content;

const activatedLore: Recall = (character, history, message) => {
  const values = { name: character.nickname, turn: `${history.length} ${message}` };
  const entries = activeLore(character, history, message, findLore(character, message, history));
  return entries.map(({ template }) => fillMacros(template, values)).join('\n');
};

export interface PromptExtras {
  /** Finds what to remember, in place of the entries that the lorebook's own rules activate. */
  recall?: Recall;
  /** Said to the model along with the lore. */
  instruction?: string;
  lorePlacement?: 'note' | 'message';
  opening?: string;
  game?: GameText;
}

/**
 * The prompt for one turn. Lore is shown for this turn only and never enters the history, so the history's
 * tokens stay the same from turn to turn, and stay cached.
 */
export function conversationFor(
  character: Character,
  history: Exchange[],
  message: string,
  { recall = activatedLore, instruction, lorePlacement = 'note', opening, game }: PromptExtras = {},
): Conversation {
  const lore = recall(character, history, message);
  const note = [game?.passing, lore && `You remember: ${lore}`, character.reminder, instruction]
    .filter(Boolean)
    .join('\n\n');
  const turn: Message[] =
    note && lorePlacement === 'note'
      ? [
          { role: 'system', content: note },
          { role: 'user', content: message },
        ]
      : [{ role: 'user', content: note ? `${message}\n\n${note}` : message }];
  return { context: contextFor(character, history, game), turn, focus: message, opening };
}
