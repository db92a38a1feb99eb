import type { Character } from '../characters/character';
import { conversationFor, type Recall } from '../characters/prompt';
import type { ModelRecord } from '../contract/models';
import { historyOf, type PlayerMessage } from '../contract/queries';
import type { Engine } from '../engine/engine';
import type { CapturePrompt, EncodedPrompt, Span } from '../engine/protocol';
import { digest } from '../store/digest';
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

async function readWhole(
  { engine, record, cache }: Reader,
  character: Character,
  messages: Readable[],
  plan: ReadingPlan,
  { signal, onRead }: ReadOptions,
): Promise<Float32Array[]> {
  const results: Float32Array[] = [];
  let done = 0;
  for (let start = 0; start < messages.length; start += chunkSize) {
    const conversations = messages.slice(start, start + chunkSize).map((message) =>
      conversationFor(character, historyOf(message), message.question, {
        opening: message.response,
        recall: plan.recall,
      }),
    );
    const missing: { index: number; key: string; prompt: CapturePrompt }[] = [];
    for (const [offset, encoded] of (await engine.request('encode', conversations, { signal })).entries()) {
      const spans = plan.spans(encoded);
      const tokens = encoded.tokens.slice(0, Math.max(...spans.map(({ end }) => end)));
      const key = digest([record.hash, tokens, spans, plan.layers], 32);
      const cached = await cache.readStates(key, spans.length * plan.layers.length * record.width);
      if (cached) results[start + offset] = cached;
      else missing.push({ index: start + offset, key, prompt: { tokens, spans, shared: encoded.shared } });
    }
    onRead?.((done += conversations.length - missing.length));
    if (missing.length === 0) continue;

    const writes: Promise<void>[] = [];
    const input = { prompts: missing.map(({ prompt }) => prompt), layers: plan.layers };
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
  const states = await readWhole(reader, character, all, plan, {
    signal,
    onRead: (count) => onRead?.((count / (all.length || 1)) * messages.length),
  });
  let next = 0;
  return cut.map((parts) => parts.map(({ question }) => ({ text: question, states: states[next++]! })));
}
