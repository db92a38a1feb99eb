import { OffbookError } from '../contract/errors';
import { longestMessage } from '../contract/limits';
import type { Exchange } from '../contract/queries';
import type { TurnRequest } from '../contract/turns';
import type { Message } from '../engine/protocol';
import { spokenNames, type ReplyShape } from './reply-shape';

/** What LLMUnity and Llama-Unreal send until told otherwise. It would make the character an assistant. */
const stockSystemTexts = [
  "A chat between a curious human and an artificial intelligence assistant. The assistant gives helpful, detailed, and polite answers to the human's questions.",
  'You are a helpful assistant.',
];
/** In characters. A game that posts its state on every turn keeps all the old ones in its history. */
const passingBudget = 1000;
const mostExchanges = 1024;

const joined = (texts: string[]): string => texts.filter(Boolean).join('\n');

function withoutStockText(text: string): string {
  return text.slice(stockSystemTexts.find((stock) => text.startsWith(stock))?.length).trim();
}

/** A game hands back the JSON that it was given, and the model would copy its braces. */
function spokenIn(content: string, shape?: ReplyShape): string {
  try {
    const texts = Object.entries(JSON.parse(content.startsWith('{') ? content : '{}') as object);
    // The server writes the spoken words first.
    const [name, line] = (texts.find(([key]) => key === shape?.spoken || spokenNames.includes(key.toLowerCase())) ??
      texts[0] ??
      []) as unknown[];
    return name && typeof line === 'string' ? line : content;
  } catch {
    return content;
  }
}

/** All since the last reply, and as many before it as fit. */
function newest(notes: { text: string; exchange: number }[], exchange: number): string[] {
  let size = 0;
  const tooOld = notes.findLastIndex((note) => (size += note.text.length) > passingBudget && note.exchange < exchange);
  return notes.slice(tooOld + 1).map(({ text }) => text);
}

/** Messages in any order that a game may send them, as the history, the player's message and the game's text. */
export function readMessages(
  messages: Message[],
  shape?: ReplyShape,
): Pick<TurnRequest, 'history' | 'message' | 'game'> {
  const lasting: string[] = [];
  const notes: Parameters<typeof newest>[0] = [];
  const exchanges: { said: string; replied: string[] }[] = [];
  for (const { role, content: untrimmed } of messages) {
    const content = untrimmed.trim();
    const last = exchanges.at(-1);
    if (role === 'user') exchanges.push({ said: content, replied: [] });
    else if (role === 'system' && last) notes.push({ text: withoutStockText(content), exchange: exchanges.length });
    else if (role === 'system') lasting.push(withoutStockText(content));
    else if (last) last.replied.push(spokenIn(content, shape));
    // Many templates cannot start with a reply.
    else lasting.push(content && `You began by saying: ${spokenIn(content, shape)}`);
  }
  const current = exchanges.pop();
  if (!current || current.replied.length > 0) {
    throw new OffbookError('input', 'The last message must be the player\'s. Give it the role "user".');
  }
  // A message that was refused or cancelled may still be there, unanswered.
  const history = exchanges.slice(-mostExchanges).map(({ said, replied }): Exchange => ({
    message: said.slice(0, longestMessage),
    reply: joined(replied).slice(0, longestMessage) || '…',
  }));
  const game = { lasting: joined(lasting), passing: joined(newest(notes, exchanges.length)) };
  return { history, message: current.said, game: game.lasting || game.passing ? game : undefined };
}
