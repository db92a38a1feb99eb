import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { z } from 'zod';
import type { Message } from '../../engine/protocol';
import type { GameReply, Stage } from '../../game/stage';
import type { Actor } from '../../packs/packed-character';
import type { GameContext, GameEnv } from './access';
import { respond, type Wording } from './replies';
import { messagesSchema, readBody, readTurn, settingsSchema, type Settings } from './requests';

const chatSchema = settingsSchema.extend({ messages: messagesSchema });
const promptSchema = settingsSchema.extend({ prompt: z.string() });

function wordingFor(kind: 'chat' | 'text', model: string, { stream_options }: Settings): Wording {
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
  const event = (content: object, finish_reason: string | null, extra: object = {}): object => ({
    ...head,
    object: kind === 'text' ? 'text_completion' : 'message' in content ? 'chat.completion' : 'chat.completion.chunk',
    choices: [{ index: 0, ...content, logprobs: null, finish_reason }],
    ...extra,
  });
  const words = (text: string, key: string, role?: string): object =>
    kind === 'text' ? { text } : { [key]: { role, content: text } };
  const reason = ({ finished }: GameReply): string => (finished ? 'stop' : 'length');
  const usage = ({ tokens }: GameReply): object => ({
    prompt_tokens: tokens.prompt,
    completion_tokens: tokens.reply,
    total_tokens: tokens.prompt + tokens.reply,
  });
  return {
    whole: (reply) =>
      event(words(reply.reply, 'message', 'assistant'), reason(reply), { usage: usage(reply), gate: reply.gate }),
    first: (gate) => event(words('', 'delta', 'assistant'), null, { gate }),
    piece: (text) => event(words(text, 'delta'), null),
    last: (reply) => [
      event(words('', 'delta'), reason(reply), { gate: reply.gate }),
      ...(stream_options?.include_usage ? [event({}, null, { choices: [], usage: usage(reply) })] : []),
      '[DONE]',
    ],
  };
}

/** OpenAI's dialect, which Llama-Unreal and the engine kits speak too, and the route for the gate alone. */
export function openAiRoutes(stage: Stage): Hono<GameEnv> {
  const routes = new Hono<GameEnv>();
  const actorFor = (context: GameContext, { model }: Settings): Actor =>
    stage.find(context.var.inPath || model || undefined);
  const describe = ({ id, name }: Actor): object => ({ id, name, object: 'model', created: 0, owned_by: 'offbook' });
  const complete = (
    context: GameContext,
    kind: 'chat' | 'text',
    messages: Message[],
    settings: Settings,
  ): Promise<Response> => {
    const actor = actorFor(context, settings);
    const { turn, shape } = readTurn(messages, settings);
    return respond(context, settings.stream, wordingFor(kind, actor.id, settings), (listener) =>
      stage.play(actor, turn, shape, listener),
    );
  };

  routes.get('/v1/models', (context) => {
    const { inPath } = context.var;
    return context.json({ object: 'list', data: (inPath ? [stage.find(inPath)] : stage.cast.actors).map(describe) });
  });
  routes.get('/v1/models/:id', (context) => context.json(describe(stage.find(context.req.param('id')))));
  routes.on('POST', ['/v1/chat/completions', '/chat/completions'], async (context) => {
    const body = await readBody(context, chatSchema);
    return complete(context, 'chat', body.messages, body);
  });
  // A bare prompt is what the player said.
  routes.post('/v1/completions', async (context) => {
    const body = await readBody(context, promptSchema);
    return complete(context, 'text', [{ role: 'user', content: body.prompt }], body);
  });
  routes.post('/v1/gate', async (context) => {
    const body = await readBody(context, chatSchema);
    return context.json({
      gate: await stage.check(actorFor(context, body), readTurn(body.messages, body).turn, context.req.raw.signal),
    });
  });
  return routes;
}
