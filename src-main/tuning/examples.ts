import type { Character } from '../characters/character';
import { checkedLore } from '../characters/prompt';
import type { Query } from '../contract/queries';
import type { Method } from '../contract/tunings';
import type { EncodedPrompt, Span } from '../engine/protocol';
import { layerBand, pickLayers } from './layers';
import { partsOf } from './message-parts';
import { readMessages, type Part, type Reader, type ReadingPlan, type ReadOptions } from './readings';

/** A reply has said yes or no by now; later tokens would add only its subject to the direction. */
const replyTokens = 8;

/** What the probe gate reads: the message's own tokens, and the template's tokens between it and the reply. */
export function probeSpans({ focus, replyStart }: EncodedPrompt): Span[] {
  return [focus, { start: Math.min(focus.end, replyStart - 1), end: replyStart }];
}

export function probeLayers(layerCount: number): { gate: number[]; direction: number[] } {
  const gate = [0.46, 0.54, 0.625].flatMap((depth) => layerBand(layerCount, depth, depth));
  return { gate: [...new Set(gate)], direction: layerBand(layerCount, 1 / 3, 0.625) };
}

/** How a probe gate reads a message. The single-pass one has to take the reply's prompt as it is. */
export function probePlan(method: Method, layers: number[]): ReadingPlan {
  return { layers, spans: probeSpans, ...(method === 'full' && { recall: checkedLore, split: partsOf }) };
}

export interface Example<Source> {
  query: Source;
  /** Each has the states that the gate reads: [span][gate layer][width]. */
  parts: Part[];
  /** The mean state over the start of the reference reply, if there is one: [direction layer][width]. */
  reply?: Float32Array;
}

/** Reads each query and the start of its reference reply in one pass. */
export async function readExamples<Source extends Pick<Query, 'question' | 'before' | 'response'>>(
  reader: Reader,
  character: Character,
  queries: Source[],
  { method = 'full', signal, onRead }: ReadOptions & { method?: Method },
): Promise<Example<Source>[]> {
  const { width, layers: layerCount } = reader.record;
  const { gate, direction: layers } = probeLayers(layerCount);
  const spans = (prompt: EncodedPrompt): Span[] => {
    const end = Math.min(prompt.tokens.length, prompt.replyStart + replyTokens);
    return [...probeSpans(prompt), ...(end > prompt.replyStart ? [{ start: prompt.replyStart, end }] : [])];
  };
  const replyOffset = 2 * layers.length * width;
  const readings = await readMessages(
    reader,
    character,
    queries,
    { ...probePlan(method, layers), spans },
    { signal, onRead },
  );
  return readings.map((parts, index) => ({
    query: queries[index]!,
    parts: parts.map(({ text, states }) => ({
      text,
      states: pickLayers(states.subarray(0, replyOffset), layers, gate, width),
    })),
    reply: parts[0]!.states.length > replyOffset ? parts[0]!.states.slice(replyOffset) : undefined,
  }));
}
