import { contextFor } from '../characters/prompt';
import { playTurn, type PlayedTurn, type Speaker, type TurnListener } from '../chat/turn';
import type { Turn } from '../chat/turn-request';
import { OffbookError, toFailure } from '../contract/errors';
import type { ReplyShape } from './reply-shape';

const longestFields = 512;

/** Asks the model, unsteered, for the properties that go with what it has just said. */
async function fillFields(
  { engine, character }: Speaker,
  { message, game, sampling }: Turn,
  reply: string,
  schema: NonNullable<ReplyShape['fields']>,
  signal?: AbortSignal,
): Promise<object> {
  const urgent = { priority: 'turn', signal } as const;
  const wanted = Object.entries(schema.properties).map(([name, { description, enum: values }]) =>
    [name, description, values && values.length <= 24 && `one of ${values.join(', ')}`].filter(Boolean).join(': '),
  );
  const content = [game?.passing, `Describe your last reply in JSON, with these fields:\n${wanted.join('\n')}`]
    .filter(Boolean)
    .join('\n\n');
  const context = contextFor(character, [{ message, reply }], game);
  const prompts = await engine.request('encode', [{ context, turn: [{ role: 'user', content }] }], urgent);
  const careful = { ...sampling, temperature: 0, repeatPenalty: 1, maxTokens: longestFields, stopAt: undefined };
  const [completion] = await engine.request('generate', { prompts, sampling: careful, schema }, urgent);
  await engine.request('forget', prompts[0]!, urgent);
  try {
    return JSON.parse(completion!.text) as object;
  } catch (error) {
    throw new OffbookError(
      'input',
      `The JSON did not fit in ${longestFields} tokens (${toFailure(error).message}). Use a smaller schema.`,
    );
  }
}

/**
 * Plays a turn whose text is a JSON object. The spoken words are the usual reply, so the gate, the opening and the
 * steering all land on them; they come first, so that they can be shown as they arrive.
 */
export async function playShapedTurn(
  speaker: Speaker,
  turn: Turn,
  { spoken, longestLine, fields }: ReplyShape,
  { onText, ...listener }: TurnListener,
): Promise<PlayedTurn & { line: string }> {
  let [json, line] = ['', ''];
  const send = (piece: string): void => {
    const text = json ? piece : `{${JSON.stringify(spoken)}:"${piece}`;
    json += text;
    if (text) onText?.(text);
  };
  const played = await playTurn(speaker, turn, {
    ...listener,
    onText(text) {
      const fitting = [...text].slice(0, Math.max(0, longestLine - [...line].length)).join('');
      line += fitting;
      send(JSON.stringify(fitting).slice(1, -1));
    },
  });
  const rest = fields && (await fillFields(speaker, turn, line, fields, listener.signal));
  send(rest ? `",${JSON.stringify(rest).slice(1)}` : '"}');
  // A client that is told of a token limit takes the JSON for broken.
  return { ...played, reply: json, line: played.reply, finished: true };
}
