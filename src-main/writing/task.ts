import { z } from 'zod';
import type { Message, Sampling } from '../engine/protocol';

/** What a task is given, by the label that the model sees. */
export type Fields = Record<string, string>;

/** One small step for a language model: an instruction, worked examples, and the shape of the answer. */
export interface Task<Input extends Fields = Fields, Output = unknown> {
  instruction: string;
  examples: [Input, Output][];
  output: z.ZodType<Output>;
  maxTokens: number;

  favour?: Sampling['favour'];
}

export const textOutput = z.object({ text: z.string() });

/** A task whose answer is one piece of text. */
export function textTask<Input extends Fields>(
  instruction: string,
  examples: [Input, string][],
  maxTokens = 56,
): Task<Input, { text: string }> {
  return { instruction, examples: examples.map(([input, text]) => [input, { text }]), output: textOutput, maxTokens };
}

/** Each field is one line, so that nothing in a card can pose as another field. */
export function requestFor(input: Fields): Message {
  const lines = Object.entries(input).map(([label, text]) => `${label}: ${text.replace(/\s+/g, ' ').trim()}`);
  return { role: 'user', content: lines.join('\n') };
}

/** The same for every input, so it is decoded once. */
export function lessonFor({ instruction, examples }: Task): Message[] {
  return [
    { role: 'system', content: `${instruction} Answer in JSON.` },
    ...examples.flatMap(([input, output]): Message[] => [
      requestFor(input),
      {
        role: 'assistant',
        content: JSON.stringify(output, null, 1).replace(
          /([[{]?)\n *([\]}]?)/g,
          (_, open: string, close: string) => open + close || ' ',
        ),
      },
    ]),
  ];
}

export function schemaFor({ output }: Task): Record<string, unknown> {
  return { ...z.toJSONSchema(output), $schema: undefined };
}

/** Nothing for an answer that is empty, cut short or of another shape. */
export function parseAnswer<Output>({ output }: Task<Fields, Output>, answer: string): Output | undefined {
  try {
    // A server that does not hold to the schema may wrap the object in a code fence.
    return output.safeParse(JSON.parse(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1))).data;
  } catch {
    return undefined;
  }
}
