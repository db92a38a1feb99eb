import { OffbookError } from '../contract/errors';
import { longestMessage } from '../contract/limits';
import type { Exchange } from '../contract/queries';
import type { TurnRequest } from '../contract/turns';
import type { Message } from '../engine/protocol';
import type { ReplyShape } from './reply-shape';

/** What LLMUnity and Llama-Unreal send until told otherwise. It would make the character an assistant. */
const stockSystemTexts = new Set([
  "A chat between a curious human and an artificial intelligence assistant. The assistant gives helpful, detailed, and polite answers to the human's questions.",
  'You are a helpful assistant.',
]);

const joined = (texts: string[]): string => texts.filter(Boolean).join('\n');

/** A game hands back the JSON that it was given, and the model would copy its braces. */
function spokenIn(content: string, shape?: ReplyShape): string {
  try {
    const line = shape && (JSON.parse(content) as Record<string, unknown>)[shape.spoken];
    return typeof line === 'string' ? line : content;
  } catch {
    return content;
  }
}

/** Messages in any order that a game may send them, as the history, the player's message and the game's text. */
export function readMessages(
  messages: Message[],
  shape?: ReplyShape,
): Pick<TurnRequest, 'history' | 'message' | 'game'> {
  const [lasting, passing]: [string[], string[]] = [[], []];
  const exchanges: { said: string[]; replied: string[] }[] = [];
  for (const { role, content: untrimmed } of messages) {
    const content = untrimmed.trim();
    const last = exchanges.at(-1);
    if (role === 'system') (last ? passing : lasting).push(stockSystemTexts.has(content) ? '' : content);
    // Many templates cannot start with a reply.
    else if (role === 'assistant' && !last) lasting.push(content && `You began by saying: ${spokenIn(content, shape)}`);
    else if (role === 'assistant') last!.replied.push(spokenIn(content, shape));
    else if (last?.replied.length === 0) last.said.push(content);
    else exchanges.push({ said: [content], replied: [] });
  }
  const current = exchanges.pop();
  if (!current || current.replied.length > 0) {
    throw new OffbookError('input', 'The last message must be the player\'s. Give it the role "user".');
  }
  const history = exchanges.map(({ said, replied }): Exchange => ({
    message: joined(said).slice(-longestMessage),
    reply: joined(replied).slice(0, longestMessage),
  }));
  const game = { lasting: joined(lasting), passing: joined(passing) };
  return {
    history: history.slice(-1024),
    message: joined(current.said),
    game: game.lasting || game.passing ? game : undefined,
  };
}
