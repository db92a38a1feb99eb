import { Hono } from 'hono';
import { except } from 'hono/combine';
import { cors } from 'hono/cors';
import { HTTPException } from 'hono/http-exception';
import type { Stage } from '../../game/stage';
import { readCredentials, refuseStrangers, type Access, type GameEnv } from './access';
import { llmUnityRoutes } from './llm-unity';
import { openAiRoutes } from './openai';
import { describeError } from './replies';

/** What both plug-ins ask before they start. */
function statusRoutes(stage: Stage): Hono<GameEnv> {
  const routes = new Hono<GameEnv>();
  routes.on(['GET', 'POST'], '/health', (context) => {
    // A mistyped character shows when the plug-in connects, and not at the player's first line.
    if (context.var.inPath) stage.find(context.var.inPath);
    return context.json({ status: 'ok' });
  });
  routes.on(['GET', 'POST'], '/props', (context) =>
    context.json({
      default_generation_settings: { n_ctx: stage.context },
      model_alias: stage.pack.model.name,
      chat_template: stage.pack.prompt.chatTemplate,
      modalities: { vision: false, audio: false },
    }),
  );
  // No conversation is kept, so there is none to erase.
  routes.post('/slots/:slot', (context) => context.json({ id_slot: Number(context.req.param('slot')), n_erased: 0 }));
  routes.get('/stats', async (context) => {
    const { engine } = stage.cast;
    const urgent = { priority: 'turn', signal: context.req.raw.signal } as const;
    const { backend } = await engine.request('info', undefined, urgent);
    return context.json({
      pack: stage.pack.id,
      backend,
      ...stage.load,
      decodedTokens: await engine.request('decodedTokens', undefined, urgent),
      profileTokensDecodedAgain: await engine.request('redecodedTokens', undefined, urgent),
    });
  });
  return routes;
}

export function gameRoutes(stage: Stage, access: Access): Hono {
  const dialects = new Hono<GameEnv>();
  for (const routes of [statusRoutes, openAiRoutes, llmUnityRoutes]) dialects.route('/', routes(stage));

  const web = new Hono();
  web.use(refuseStrangers(access), cors({ origin: access.origins }));
  web.use('/characters/:character/*', readCredentials(access));
  web.use(except('/characters/:character/*', readCredentials(access)));
  web.route('/characters/:character', dialects).route('/', dialects);
  web.notFound(({ req }) => {
    throw new HTTPException(404, {
      message: `There is no route ${req.method} ${req.path}. Use POST /v1/chat/completions.`,
    });
  });
  web.onError((thrown, context) => {
    const error = describeError(thrown);
    if (error.code === 429) context.header('retry-after', '1');
    return context.json({ error }, error.code);
  });
  return web;
}
