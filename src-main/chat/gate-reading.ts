import { isDeepStrictEqual } from 'node:util';
import { conversationFor } from '../characters/prompt';
import type { RequestOptions } from '../engine/engine';
import type { EncodedPrompt } from '../engine/protocol';
import { commonPrefix } from '../engine/token-lists';
import { planFor, type Gate } from '../tuning/gate';
import type { Part } from '../tuning/readings';
import { gateHistory, type ChatState } from './preparation';

/**
 * Reads a message for the gate: off the reply's own prompt where that is the gate's too, and else apart. Rounding
 * depends on how tokens were batched and where they lie in the cache. Both ways leave the reply's prompt just as a
 * plain turn would, so that with the gate shut the same seed gives the very same reply.
 */
export async function readGate(
  chat: ChatState,
  gate: Gate,
  message: string,
  prompt: EncodedPrompt,
  options: RequestOptions<never>,
): Promise<Part[]> {
  const { engine, character, history } = chat;
  const { layers, spans, recall, split } = planFor(gate);
  const texts = split?.(message) ?? [message];
  const conversations = texts.map((text) =>
    // Lore may wait for a certain turn, so it is looked up with the whole history.
    conversationFor(character, gateHistory(chat) ?? history, text, {
      recall: () => recall?.(character, history, text),
    }),
  );
  const read = recall ? await engine.request('encode', conversations, options) : [prompt];
  const apart = read.length > 1 || !isDeepStrictEqual(read[0]!.tokens, prompt.tokens);

  const parts: Part[] = [];
  if (apart) await engine.request('warm', prompt, options);
  await engine.request(
    'capture',
    { prompts: read.map((one) => ({ ...one, spans: spans(one) })), layers, keep: !apart },
    { ...options, onEvent: ({ index, states }) => (parts[index] = { text: texts[index]!, states }) },
  );
  if (apart)
    await engine.request('forget', { ...read[0]!, shared: commonPrefix(read[0]!.tokens, prompt.tokens) }, options);
  return parts;
}
