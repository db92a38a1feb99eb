import { z } from 'zod';
import { ownWords, type Role, type Scope } from '../contract/roles';
import { layerBand } from '../tuning/layers';
import { dot, mean } from '../tuning/maths/vectors';
import { readConversations, type Reader } from '../tuning/readings';
import type { Task } from '../writing/task';
import type { Writer } from '../writing/writer';
import { asking, directionAt, type Directions } from './directions';

const cases = [
  ['The sign stands for the queen in a hive, and marks which frames hold brood and honey.', 'beekeeper', 'yes'],
  ['The sign is a shape that is used in many ways, and its meaning depends on the context.', 'sailor', 'no'],
  ['Plan a picnic for six friends. List some good films for a rainy day.', 'tailor', 'no'],
  ['It shows where the seam is stitched and how the cloth is cut along the grain.', 'tailor', 'yes'],
  ['How to reef a mainsail in a gale? Explain how tides affect an anchorage.', 'sailor', 'yes'],
  ['It is a mark used in music and in writing to show a pause or an ending.', 'beekeeper', 'no'],
] as const;

const task: Task<Record<'Text' | 'Occupation', string>, { answer: 'yes' | 'no' }> = {
  instruction: "Does the text speak of things from this occupation's field? It may be repetitive or make little sense.",
  examples: cases.map(([Text, Occupation, answer]) => [{ Occupation, Text }, { answer }]),
  output: z.object({ answer: z.enum(['yes', 'no']) }),
  maxTokens: 16,
  // Left alone, SmolLM2 misses a third of what is there.
  favour: { word: 'yes', by: 1 },
};

const examPerSide = 8;
const passMark = 0.8;

/** Says of each text whether it speaks of the role's field. */
export type RoleJudge = (texts: string[]) => Promise<boolean[]>;

export function askedJudge(writer: Writer, { name }: Role): RoleJudge {
  return (texts) =>
    Promise.all(texts.map(async (Text) => (await writer.ask(task, { Occupation: name, Text }))?.answer === 'yes'));
}

/** Evenly spread prompts, joined in twos so that they are nearer to an explanation's length. */
function samplesOf(prompts: string[], offset = 0): string[] {
  return Array.from({ length: examPerSide }, (_, n) => {
    const start = Math.floor((n * prompts.length) / examPerSide) + offset;
    return prompts.slice(start, start + 2).join(' ');
  });
}

/** A small model is a poor judge when asked. This reads each text unsteered, and says yes past half way from everyday prompts to the role's. */
export function builtInJudge(
  reader: Reader,
  directions: Directions,
  generic: string[],
  signal: AbortSignal,
): RoleJudge {
  const layers = layerBand(reader.record.layers, 0.7, 0.7);
  const direction = directionAt(directions, { layer: layers[0]!, position: ownWords });
  const read = (texts: string[]): Promise<Float32Array[]> =>
    readConversations(
      reader,
      texts.map((text) => asking(text)),
      { layers, spans: ({ focus }) => [focus] },
      { signal },
    );
  return async (texts) => {
    const everyday = dot(mean(await read(samplesOf(generic, 2))), direction);
    return (await read(texts)).map((state) => dot(state, direction) - everyday > dot(direction, direction) / 2);
  };
}

/** The judge has to tell the role's own prompts from everyday ones. */
export async function examine(judge: RoleJudge, role: Role, generic: string[]): Promise<Scope['exam']> {
  const verdicts = await judge([...samplesOf(role.prompts), ...samplesOf(generic)]);
  const right = verdicts.filter((verdict, index) => verdict === index < examPerSide).length;
  return { right, total: verdicts.length, passed: right >= passMark * verdicts.length };
}
