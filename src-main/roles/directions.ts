import { OffbookError } from '../contract/errors';
import { startStage, type Job } from '../contract/progress';
import { ownWords, type Candidate, type RoleVectorRecord } from '../contract/roles';
import type { Conversation, Steering } from '../engine/protocol';
import { scaled } from '../engine/steering';
import { digest } from '../store/digest';
import { combine } from '../tuning/maths/vectors';
import type { Reader } from '../tuning/readings';

/** The difference in means at each position and layer. */
export interface Directions extends Pick<RoleVectorRecord, 'positions' | 'layers'> {
  /** [position][layer][width] */
  floats: Float32Array;
}

/** A template may end in a long preamble, of which the last tokens say most. */
const mostPositions = 8;
/** Only each chunk's mean is cached, as one prompt's states take a megabyte. */
const chunkSize = 32;

export const asking = (content: string, opening?: string): Conversation => ({
  context: [],
  turn: [{ role: 'user', content }],
  focus: content,
  opening,
});

async function meanStates(
  { engine, record, cache }: Reader,
  texts: string[],
  { positions, layers }: Omit<Directions, 'floats'>,
  job: Job,
  stage: string,
): Promise<Float32Array> {
  const advance = startStage(job, stage, texts.length);
  const length = positions.length * layers.length * record.width;
  let mean: Float32Array = new Float32Array(length);
  for (let start = 0; start < texts.length; start += chunkSize) {
    const encoded = await engine.request(
      'encode',
      texts.slice(start, start + chunkSize).map((text) => asking(text)),
      job,
    );
    const key = digest(['sum', record.hash, encoded.map(({ tokens }) => tokens), positions], 32);
    let sum = await cache.readStates(key, length);
    if (!sum) {
      const states: Float32Array[] = [];
      const prompts = encoded.map((prompt) => ({
        ...prompt,
        spans: positions.map((position) =>
          position === ownWords
            ? prompt.focus
            : { start: prompt.replyStart + position, end: prompt.replyStart + position + 1 },
        ),
      }));
      await engine.request(
        'capture',
        { prompts, layers },
        { signal: job.signal, onEvent: (event) => (states[event.index] = event.states) },
      );
      await cache.writeStates(
        key,
        (sum = combine(
          states,
          states.map(() => 1),
        )),
      );
    }
    mean = combine([mean, sum], [1, 1 / texts.length]);
    advance(start + encoded.length);
  }
  return mean;
}

/** Equation 2 of the paper. The generic side comes from the cache after a model's first role. */
export async function measureDirections(
  reader: Reader,
  prompts: string[],
  generic: string[],
  job: Job,
): Promise<Directions> {
  const [probe] = await reader.engine.request('encode', [asking('Describe the sea')], job);
  const count = Math.max(1, Math.min(mostPositions, probe!.replyStart - probe!.focus.end));
  const shape = {
    positions: [...Array.from({ length: count }, (_, index) => index - count), ownWords],
    layers: Array.from({ length: reader.record.layers }, (_, layer) => layer),
  };
  const base = await meanStates(reader, generic, shape, job, 'Reading everyday prompts');
  const own = await meanStates(reader, prompts, shape, job, "Reading the role's prompts");
  return { ...shape, floats: combine([own, base], [1, -1]) };
}

export function directionAt(
  { positions, layers, floats }: Directions,
  { layer, position }: Omit<Candidate, 'coefficient'>,
): Float32Array {
  if (layer < 1 || !layers.includes(layer) || !positions.includes(position)) {
    throw new OffbookError(
      'input',
      `This role has no such direction. Give a layer from 1 to ${layers.at(-1)}, and a position from ${positions[0]} to 0.`,
    );
  }
  const width = floats.length / (positions.length * layers.length);
  const start = (positions.indexOf(position) * layers.length + layers.indexOf(layer)) * width;
  return floats.subarray(start, start + width);
}

/** Activation addition. Without a candidate, every layer is added as it is. */
export function additionOf(directions: Directions, candidate: Candidate | null): Steering {
  if (!candidate) return { layers: directions.layers, vectors: directions.floats };
  return scaled({ layers: [candidate.layer], vectors: directionAt(directions, candidate) }, candidate.coefficient);
}
