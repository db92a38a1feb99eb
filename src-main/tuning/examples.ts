import type { Character } from '../characters/character';
import type { Query } from '../contract/queries';
import type { EncodedPrompt, Span } from '../engine/protocol';
import { layerBand, pickLayers } from './layers';
import { readMessages, type Reader } from './readings';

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

export interface Example<Source> {
  query: Source;
  /** [span][gate layer][width] */
  features: Float32Array;
  /** The mean state over the start of the reference reply, if there is one: [direction layer][width]. */
  reply?: Float32Array;
}

/** Reads each query and the start of its reference reply in one pass. */
export async function readExamples<Source extends Pick<Query, 'question' | 'before' | 'response'>>(
  reader: Reader,
  character: Character,
  queries: Source[],
  options: Parameters<typeof readMessages>[4],
): Promise<Example<Source>[]> {
  const { width, layers: layerCount } = reader.record;
  const { gate, direction: layers } = probeLayers(layerCount);
  const spans = (prompt: EncodedPrompt): Span[] => {
    const end = Math.min(prompt.tokens.length, prompt.replyStart + replyTokens);
    return [...probeSpans(prompt), ...(end > prompt.replyStart ? [{ start: prompt.replyStart, end }] : [])];
  };
  const replyOffset = 2 * layers.length * width;
  const readings = await readMessages(reader, character, queries, { layers, spans }, options);
  return readings.map((states, index) => ({
    query: queries[index]!,
    features: pickLayers(states.subarray(0, replyOffset), layers, gate, width),
    reply: states.length > replyOffset ? states.slice(replyOffset) : undefined,
  }));
}
