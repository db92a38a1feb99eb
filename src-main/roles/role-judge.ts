import { z } from 'zod';
import type { Role, Scope } from '../contract/roles';
import type { Task } from '../writing/task';
import type { Writer } from '../writing/writer';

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
  examples: cases.map(([Text, Occupation, answer]) => [{ Text, Occupation }, { answer }]),
  output: z.object({ answer: z.enum(['yes', 'no']) }),
  maxTokens: 16,
};

const examPerSide = 8;
const passMark = 0.8;

export async function speaksOf(writer: Writer, { name }: Role, Text: string): Promise<boolean> {
  return (await writer.ask(task, { Text, Occupation: name }))?.answer === 'yes';
}

/** The judge has to tell the role's own prompts from everyday ones, two at a time. */
export async function examine(writer: Writer, role: Role, generic: string[]): Promise<Scope['exam']> {
  const sit = (prompts: string[], expected: boolean): Promise<boolean>[] =>
    Array.from({ length: examPerSide }, async (_, n) => {
      const start = Math.floor((n * prompts.length) / examPerSide);
      return (await speaksOf(writer, role, prompts.slice(start, start + 2).join(' '))) === expected;
    });
  const marks = await Promise.all([...sit(role.prompts, true), ...sit(generic, false)]);
  const right = marks.filter(Boolean).length;
  return { right, total: marks.length, passed: right >= passMark * marks.length };
}
