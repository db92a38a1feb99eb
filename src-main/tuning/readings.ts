import type { Character } from '../characters/character';
import { conversationFor, type Recall } from '../characters/prompt';
import type { ModelRecord } from '../contract/models';
import { historyOf, type PlayerMessage } from '../contract/queries';
import type { Engine } from '../engine/engine';
import type { CapturePrompt, Conversation, EncodedPrompt, Span, Steering } from '../engine/protocol';
import { digest } from '../store/digest';
import { floatBytes } from '../store/files';
import type { ResultCache } from '../store/result-cache';

/** A model, and the cache of what has been read from it. */
export interface Reader {
  record: ModelRecord;
  engine: Engine;
  cache: ResultCache;
}

/** Which hidden states are read from a prompt. */
export interface ReadingPlan {
  layers: number[];
  spans: (prompt: EncodedPrompt) => Span[];
  /** Left out, the prompt has the same lore as the reply's. */
  recall?: Recall;
  steering?: Steering;
  /** Cuts a message into the parts that are read one by one. Left out, it is read whole. */
  split?: (message: string) => string[];
}

/** A message, and for measuring a direction, its reference reply. */
export type Readable = PlayerMessage & { response?: string };

export interface ReadOptions {
  signal: AbortSignal;
  onRead?: (count: number) => void;
}

/** A message or a part of one, with its hidden states: [span][layer][width]. */
export interface Part {
  text: string;
  states: Float32Array;
}

/** So many are encoded at a time, which bounds memory on a large set. */
const chunkSize = 512;

/** Tells one steering from another in a cache key. */
export function steeringKey({ layers, vectors }: Steering): unknown[] {
  return [layers, digest(floatBytes(vectors))];
}

/** The states of each conversation, from the cache where it has them. */
export async function readConversations(
  { engine, record, cache }: Reader,
  all: Conversation[],
  plan: ReadingPlan,
  { signal, onRead }: ReadOptions,
): Promise<Float32Array[]> {
  const results: Float32Array[] = [];
  const { layers, steering } = plan;
  const steered = steering ? steeringKey(steering) : [];
  let done = 0;
  for (let start = 0; start < all.length; start += chunkSize) {
    const conversations = all.slice(start, start + chunkSize);
    const missing: { index: number; key: string; prompt: CapturePrompt }[] = [];
    for (const [offset, encoded] of (await engine.request('encode', conversations, { signal })).entries()) {
      const spans = plan.spans(encoded);
      const tokens = encoded.tokens.slice(0, Math.max(...spans.map(({ end }) => end)));
      const key = digest([record.hash, tokens, spans, layers, ...steered], 32);
      const cached = await cache.readStates(key, spans.length * layers.length * record.width);
      if (cached) results[start + offset] = cached;
      else missing.push({ index: start + offset, key, prompt: { tokens, spans, shared: encoded.shared } });
    }
    onRead?.((done += conversations.length - missing.length));
    if (missing.length === 0) continue;

    const writes: Promise<void>[] = [];
    const input = { prompts: missing.map(({ prompt }) => prompt), layers, steering };
    await engine
      .request('capture', input, {
        signal,
        onEvent(event) {
          const { index, key } = missing[event.index]!;
          results[index] = event.states;
          writes.push(cache.writeStates(key, event.states));
          onRead?.(++done);
        },
      })
      .finally(() => Promise.all(writes));
  }
  return results;
}

/** The parts of each message, from the cache where it has them. A reference reply is read only after a whole one. */
export async function readMessages(
  reader: Reader,
  character: Character,
  messages: Readable[],
  plan: ReadingPlan,
  { signal, onRead }: ReadOptions,
): Promise<Part[][]> {
  const cut = messages.map((message): Readable[] => {
    const texts = plan.split?.(message.question) ?? [];
    return texts.length > 1 ? texts.map((question) => ({ question, before: message.before })) : [message];
  });
  const all = cut.flat();
  const conversations = all.map((message) =>
    conversationFor(character, historyOf(message), message.question, {
      opening: message.response,
      recall: plan.recall,
    }),
  );
  const states = await readConversations(reader, conversations, plan, {
    signal,
    onRead: (count) => onRead?.((count / (all.length || 1)) * messages.length),
  });
  let next = 0;
  return cut.map((parts) => parts.map(({ question }) => ({ text: question, states: states[next++]! })));
}
