import { isDeepStrictEqual } from 'node:util';
import { conversationFor } from '../characters/prompt';
import type { RequestOptions } from '../engine/engine';
import type { Conversation, EncodedPrompt } from '../engine/protocol';
import { commonPrefix } from '../engine/token-lists';
import { planFor, type Gate } from '../tuning/gate';
import type { Part } from '../tuning/readings';
import { gateHistory, type ChatState } from './preparation';

/** One for each part of the message. None has the game's text, which the gate was not fitted with. */
export function gateConversations(chat: ChatState, gate: Gate, message: string): Conversation[] {
  const { character, history } = chat;
  const { recall, split } = planFor(gate);
  return (split?.(message) ?? [message]).map((text) =>
    // Lore may wait for a certain turn, so it is looked up with the whole history.
    conversationFor(character, gateHistory(chat), text, { recall: recall && (() => recall(character, history, text)) }),
  );
}

/**
 * Reads a message for the gate: off the reply's own prompt where that is the gate's too, and else apart. Rounding
 * depends on how tokens were batched and where they lie in the cache. Both ways leave the reply's prompt just as a
 * plain turn would, so that with the gate shut the same seed gives the very same reply.
 */
export async function readGate(
  chat: ChatState,
  gate: Gate,
  message: string,
  replyPrompt: EncodedPrompt | undefined,
  options: RequestOptions<never>,
): Promise<Part[]> {
  const { engine, game } = chat;
  const { layers, spans, recall } = planFor(gate);
  const conversations = gateConversations(chat, gate, message);
  const read = replyPrompt && !recall && !game ? [replyPrompt] : await engine.request('encode', conversations, options);
  const first = read[0]!;
  const apart = read.length > 1 || !isDeepStrictEqual(first.tokens, replyPrompt?.tokens);

  const parts: Part[] = [];
  if (apart && replyPrompt) await engine.request('warm', replyPrompt, options);
  await engine.request(
    'capture',
    { prompts: read.map((one) => ({ ...one, spans: spans(one) })), layers, keep: !apart },
    { ...options, onEvent: ({ index, states }) => (parts[index] = { text: conversations[index]!.focus!, states }) },
  );
  // The next turn has another last exchange.
  if (apart && replyPrompt && gate.method === 'full') {
    await engine.request('forget', { ...first, shared: commonPrefix(first.tokens, replyPrompt.tokens) }, options);
  }
  return parts;
}
