import type { CallOutput } from '../contract/calls';
import type { Card } from '../contract/cards';
import type { Engine } from '../engine/engine';
import { characterFromCard } from './character';
import { fillMacros } from './macros';
import { conversationFor } from './prompt';

const countedFields = [
  'description',
  'personality',
  'scenario',
  'mes_example',
  'system_prompt',
  'post_history_instructions',
] as const;

/** The very text that the model would read for a first message, and what it costs. */
export async function previewPrompt(
  card: Card,
  message: string,
  engine: Engine | undefined,
  signal: AbortSignal,
): Promise<CallOutput<'characters.prompt'>> {
  const character = characterFromCard('', card);
  const conversation = conversationFor(character, [], message);
  const messages = [...conversation.context, ...conversation.turn];
  const bare = messages.map(({ role, content }) => `[${role}]\n${content}`).join('\n\n');
  if (!engine) return { text: bare, tokens: null };

  const urgent = { priority: 'turn', signal } as const;
  const texts = countedFields.map((field) => fillMacros(card.data[field] ?? '', { name: character.nickname }));
  const [whole = 0, ...counts] = await engine.request('count', [bare, ...texts], urgent);
  const limit = (await engine.request('info', undefined, urgent)).contextLimit;
  const fields = Object.fromEntries(countedFields.map((field, n) => [field, counts[n]!]));
  // The engine refuses to lay out a prompt that is many times too long, and the author still needs the count.
  if (whole > limit * 2) return { text: bare, tokens: { used: whole, limit, fields } };
  const [prompt] = await engine.request('encode', [conversation], urgent);
  const text = await engine.request('render', conversation, urgent);
  return { text, tokens: { used: prompt!.tokens.length, limit, fields } };
}
