import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { OffbookError } from '../../contract/errors';
import { longestReply } from '../../contract/limits';
import { turnSchema, type TurnRequest } from '../../contract/turns';
import type { Message } from '../../engine/protocol';
import { readMessages } from '../../game/messages';
import { readReplyShape, type ReplyShape } from '../../game/reply-shape';
import { checkShape, parseJson } from '../../store/input-files';
import type { GameContext } from './access';

const largestRequest = 2 ** 20;

const textParts = z.array(z.object({ type: z.literal('text'), text: z.string() }));

export const messagesSchema = z
  .array(
    z.object({
      role: z.enum(['system', 'developer', 'user', 'assistant']),
      content: z.union([z.string(), textParts], 'must be text').nullish(),
    }),
  )
  .transform((all) =>
    all.map(({ role, content }): Message => ({
      role: role === 'developer' ? 'system' : role,
      content: Array.isArray(content) ? content.map(({ text }) => text).join('\n') : (content ?? ''),
    })),
  );

const number = z.number().nullish();

/** The settings of OpenAI's dialect and of llama-server's, which clients mix. Any other is ignored. */
export const settingsSchema = z.object({
  model: z.string().max(200).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  n: z.literal(1, 'must be 1').nullish(),
  seed: z.number().int().nullish(),
  temperature: number,
  top_k: number,
  top_p: number,
  min_p: number,
  repeat_penalty: number,
  max_tokens: number,
  max_completion_tokens: number,
  n_predict: number,
  stop: z.union([z.string(), z.array(z.string())]).nullish(),
  grammar: z.literal('', 'is not supported; send a JSON schema').nullish(),
  tools: z.array(z.unknown()).max(0, 'are not supported; send a JSON schema').nullish(),
  json_schema: z.unknown().optional(),
  response_format: z
    .object({
      type: z.enum(['text', 'json_object', 'json_schema']),
      schema: z.unknown().optional(),
      json_schema: z.object({ schema: z.unknown() }).nullish(),
    })
    .nullish(),
});
export type Settings = z.infer<typeof settingsSchema>;

export async function readBody<Body>(context: GameContext, schema: z.ZodType<Body>): Promise<Body> {
  const pieces: Uint8Array[] = [];
  let [size, deadline] = [0, Infinity];
  try {
    for await (const piece of (context.req.raw.body ?? []) as AsyncIterable<Uint8Array>) {
      if ((size += piece.length) <= largestRequest) pieces.push(piece);
      // It is read on for a moment, as a client that is still sending would see a broken connection and not the reason.
      else if (performance.now() > (deadline = Math.min(deadline, performance.now() + 500))) break;
    }
  } catch {
    throw new OffbookError('cancelled', 'The request was cut short.');
  }
  if (size > largestRequest)
    throw new HTTPException(413, { message: `A request may have ${largestRequest / 2 ** 20} MB. Send less history.` });
  return checkShape(schema, parseJson(Buffer.concat(pieces), 'The request'), 'The request', 'valid');
}

export function tokenLimit({ max_completion_tokens, max_tokens, n_predict }: Settings): number | undefined {
  const limit = max_completion_tokens ?? max_tokens ?? n_predict ?? -1;
  return limit < 0 ? undefined : Math.min(limit, longestReply);
}

function shapeOf({ json_schema, response_format: format }: Settings): ReplyShape | undefined {
  const justTheLine = format && format.type !== 'text' && { properties: { line: { type: 'string' } } };
  const schema = json_schema ?? format?.json_schema?.schema ?? format?.schema ?? justTheLine;
  return schema ? readReplyShape(schema) : undefined;
}

export function readTurn(messages: Message[], settings: Settings): { turn: TurnRequest; shape?: ReplyShape } {
  const { seed, temperature, top_k, top_p, min_p, repeat_penalty, stop } = settings;
  const shape = shapeOf(settings);
  const turn = {
    ...readMessages(messages, shape),
    // llama.cpp's clients say -1 for "any".
    seed: typeof seed === 'number' && seed >= 0 ? seed % (2 ** 32 - 1) : undefined,
    temperature: temperature ?? undefined,
    topK: typeof top_k === 'number' ? Math.max(0, top_k) : undefined,
    topP: top_p ?? undefined,
    minP: min_p ?? undefined,
    // LLMUnity's slider goes down to 0, which llama.cpp would divide by.
    repeatPenalty: repeat_penalty || undefined,
    maxTokens: tokenLimit(settings),
    stops: [stop ?? []].flat().filter(Boolean),
  };
  return { turn: checkShape(turnSchema, turn, 'The request', 'valid'), shape };
}
