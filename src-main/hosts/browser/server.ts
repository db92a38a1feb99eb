import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { stream } from 'hono/streaming';
import { largestInputBytes } from '../../contract/limits';
import { packageRoot } from '../../store/locations';
import type { App } from '../app';
import { listen } from '../listening';

export interface StudioServer {
  /** Carries the token in its fragment, which a browser never sends or refers with. */
  url: string;
  close(): void;
}

/** Serves the studio on loopback, to its own page only. */
export async function serveStudio(app: App, wantedPort: number): Promise<StudioServer> {
  const token = randomBytes(24).toString('base64url');
  const ownHosts = new Set<string>();
  const web = new Hono();

  web.use(async (context, next) => {
    // The Host check stops DNS rebinding, and the Origin check stops other pages.
    const { host = '', origin } = context.req.header();
    if (!ownHosts.has(host) || (origin !== undefined && origin !== `http://${host}`)) {
      return context.text('Offbook answers only its own page.', 403);
    }
    return next();
  });
  web.use(secureHeaders({ xFrameOptions: 'DENY', strictTransportSecurity: false }));
  // Base64 makes a file a third larger.
  web.post('/call', bearerAuth({ token }), bodyLimit({ maxSize: largestInputBytes * 1.4 }), async (context) => {
    const request: unknown = await context.req.json().catch(() => null);
    context.header('content-type', 'application/x-ndjson');
    return stream(context, async (body) => {
      const cancel = new AbortController();
      body.onAbort(() => cancel.abort());
      let written: Promise<unknown> = Promise.resolve();
      await app.answer(request, (reply) => void (written = body.writeln(JSON.stringify(reply))), cancel.signal);
      await written;
    });
  });
  web.get('*', serveStatic({ root: join(packageRoot, 'out', 'renderer') }));

  const { port, close } = await listen(web.fetch, '127.0.0.1', wantedPort);
  ownHosts.add(`127.0.0.1:${port}`).add(`localhost:${port}`);
  return { url: `http://127.0.0.1:${port}/#${token}`, close };
}
