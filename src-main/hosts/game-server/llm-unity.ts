import { randomBytes } from 'node:crypto';
import { Hono } from 'hono';
import { z } from 'zod';
import { OffbookError } from '../../contract/errors';
import type { Message } from '../../engine/protocol';
import { readMessages } from '../../game/messages';
import type { GameListener, GameReply, Stage } from '../../game/stage';
import { isSummaryRequest, summarise } from '../../game/summary';
import { checkShape, parseJsonText } from '../../store/input-files';
import { printable } from '../cli/printable';
import type { GameContext, GameEnv } from './access';
import { respond, type Wording } from './replies';
import { messagesSchema, readBody, readTurn, settingsSchema, tokenLimit } from './requests';

// The plug-in has its messages rendered, and sends back only the result. So the "prompt" that it is given is the
// messages themselves, behind a mark that no player could type.
const markStart = 'offbook-messages-';
const mark = `${markStart}${randomBytes(6).toString('hex')}`;

function messagesIn(prompt: string): Message[] {
  if (prompt.startsWith(mark))
    return checkShape(messagesSchema, parseJsonText(prompt.slice(mark.length), 'The prompt'), 'The prompt', 'valid');
  if (!prompt.startsWith(markStart)) return [{ role: 'user', content: prompt }];
  throw new OffbookError('input', 'This prompt is from another run of the server. Call /apply-template again.');
}

const ending = ({ finished, tokens, gate }: GameReply): object => ({
  stop: true,
  stop_type: finished ? 'eos' : 'limit',
  tokens_evaluated: tokens.prompt,
  tokens_predicted: tokens.reply,
  gate,
});

/** There is no "[DONE]": the plug-in would take it for a failure, and ask again. */
const wording: Wording = {
  whole: (reply) => ({ content: reply.reply, ...ending(reply) }),
  first: (gate) => ({ content: '', stop: false, gate }),
  piece: (content) => ({ content, stop: false }),
  last: (reply) => [{ content: '', ...ending(reply) }],
};

/** The routes of llama-server that LLMUnity calls. */
export function llmUnityRoutes(stage: Stage): Hono<GameEnv> {
  const routes = new Hono<GameEnv>();
  const urgent = ({ req }: GameContext): { priority: 'turn'; signal: AbortSignal } => ({
    priority: 'turn',
    signal: req.raw.signal,
  });

  // The plug-in drops the cause of a refusal, and only tries again.
  routes.use('/completion', async (context, next) => {
    await next();
    if (context.error && context.res.status < 500) console.error(printable(`Refused: ${context.error.message}`));
  });
  routes.post('/apply-template', async (context) => {
    const { messages } = await readBody(context, z.object({ messages: messagesSchema }));
    return context.json({ prompt: mark + JSON.stringify(messages) });
  });
  routes.post('/tokenize', async (context) => {
    const { content } = await readBody(context, z.object({ content: z.string() }));
    return context.json({
      tokens: await stage.enqueue(context.req.raw.signal, (engine) =>
        engine.request('tokenise', content, urgent(context)),
      ),
    });
  });
  routes.post('/detokenize', async (context) => {
    const { tokens } = await readBody(context, z.object({ tokens: z.array(z.number().int()).max(65_536) }));
    return context.json({
      content: await stage.enqueue(context.req.raw.signal, (engine) =>
        engine.request('detokenise', tokens, urgent(context)),
      ),
    });
  });

  routes.post('/completion', async (context) => {
    const body = await readBody(context, settingsSchema.extend({ prompt: z.string() }));
    const messages = messagesIn(body.prompt);
    const { inPath, inToken } = context.var;
    const actor = stage.find(inPath || body.model || inToken);
    const play = async (listener: GameListener): Promise<GameReply> => {
      if (tokenLimit(body) === 0) {
        await stage.warm(actor, readMessages(messages), listener.signal);
        return { reply: '', finished: false, tokens: { prompt: 0, reply: 0 }, gate: null };
      }
      if (body.prompt.startsWith(mark) && isSummaryRequest(messages)) {
        return stage.enqueue(listener.signal, (engine) => summarise(engine, messages, listener));
      }
      const { turn, shape } = readTurn(messages, body);
      return stage.play(actor, turn, shape, listener);
    };
    return respond(context, body.stream, wording, play);
  });
  return routes;
}
