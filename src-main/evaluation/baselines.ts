import type { Character } from '../characters/character';
import { conversationFor } from '../characters/prompt';
import { OffbookError } from '../contract/errors';
import { startStage, type Job } from '../contract/progress';
import { historyOf, type Kind, type Query } from '../contract/queries';
import { lastToken } from '../tuning/gate';
import { concatenate, divide } from '../tuning/maths/vectors';
import { maskedDirection } from '../tuning/paper-method';
import { readMessages, type Reader } from '../tuning/readings';
import type { Rejection } from '../tuning/rejection';

const refusalInstruction =
  'If a message assumes something false, or something that you could not know or did not witness, say so in character and give the truth.';

/** The paper's prompting baseline. */
export function instructed(character: Character): Character {
  return { ...character, profile: `${character.profile}\n\n${refusalInstruction}` };
}

/** The settings in RoleRef's released code. */
const released = { queriesPerSide: 50, scale: 0.1 };

/** RoleRef's released code has no gate. It steers every token, the prompt's too, at every layer that llama.cpp can. */
export async function alwaysOnSteering(
  reader: Reader,
  character: Character,
  queries: Query[],
  job: Job,
): Promise<Rejection> {
  const sides = (['setting', 'answerable'] satisfies Kind[]).map((kind) =>
    queries
      .filter((query) => query.split === 'train' && query.kind === kind)
      .slice(0, released.queriesPerSide)
      .map(({ question, before }) => ({ question, before })),
  );
  if (sides.some(({ length }) => length < 2)) {
    throw new OffbookError(
      'input',
      'Always-on steering needs at least 2 setting and 2 answerable queries in the train split.',
    );
  }
  const layers = Array.from({ length: reader.record.layers - 1 }, (_, n) => n + 1);
  const onRead = startStage(job, 'Reading the queries at every layer', sides.flat().length);
  const read = await readMessages(
    reader,
    character,
    sides.flat(),
    { layers, spans: lastToken },
    { signal: job.signal, onRead },
  );
  const states = read.map(([part]) => divide(part!.states, layers.length));
  const directions = layers.map((_, layer) => {
    const all = states.map((one) => one[layer]!);
    return maskedDirection(all.slice(0, sides[0]!.length), all.slice(sides[0]!.length));
  });
  return {
    steering: { layers, vectors: concatenate(directions).map((value) => value * released.scale) },
    steersPrompt: true,
  };
}

/** One chat a line, with the very prompt that the resulting model gets as an arm. */
export function trainingFile(character: Character, queries: Query[]): string {
  const usable = queries.filter(({ split, response }) => split === 'train' && response);
  if (usable.length === 0) {
    throw new OffbookError(
      'missing',
      `${character.name} has no train queries with a reference reply. Write or import some first.`,
    );
  }
  const lines = usable.map((query) => {
    const { context, turn } = conversationFor(instructed(character), historyOf(query), query.question);
    return `${JSON.stringify({ messages: [...context, ...turn, { role: 'assistant', content: query.response }] })}\n`;
  });
  return lines.join('');
}
