import { HTTPException } from 'hono/http-exception';
import { streamSSE } from 'hono/streaming';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { toFailure, type Failure } from '../../contract/errors';
import type { GateReport } from '../../contract/turns';
import type { GameListener, GameReply } from '../../game/stage';
import type { GameContext } from './access';

/** How one dialect words a reply. */
export interface Wording {
  whole: (reply: GameReply) => object;
  /** A stream's first event, which has no words yet. */
  first: (gate: GateReport | null) => object;
  piece: (text: string) => object;
  last: (reply: GameReply) => (object | string)[];
}

const statuses: Partial<Record<Failure['kind'], ContentfulStatusCode>> = {
  input: 400,
  missing: 404,
  busy: 429,
  cancelled: 400,
};

/** In the shape that both OpenAI's clients and llama-server's read. */
export function describeError(error: unknown): { code: ContentfulStatusCode; type: string; message: string } {
  const { kind, message } = toFailure(error);
  const code = error instanceof HTTPException ? error.status : (statuses[kind] ?? 500);
  if (code >= 500) console.error(message);
  return {
    code,
    type: code >= 500 ? 'server_error' : code === 429 ? 'rate_limit_error' : 'invalid_request_error',
    message,
  };
}

/** A stream begins only with its first event, so that a refusal before then still has its status. */
export async function respond(
  context: GameContext,
  streams: boolean | null | undefined,
  wording: Wording,
  play: (listener: GameListener) => Promise<GameReply>,
): Promise<Response> {
  const { signal } = context.req.raw;
  if (!streams) return context.json(wording.whole(await play({ signal })));

  return new Promise((resolve, reject) => {
    let send: ((event: object | string) => void) | undefined;
    let end = (): void => undefined;
    const begin = (gate: GateReport | null): NonNullable<typeof send> => {
      if (send) return send;
      const response = streamSSE(context, (stream) => {
        let written = Promise.resolve();
        // LLMUnity takes each HTTP chunk for one event, which is how these are written.
        send = (event) => {
          const data = typeof event === 'string' ? event : JSON.stringify(event);
          written = written.then(() => stream.writeSSE({ data }));
        };
        send(wording.first(gate));
        return new Promise((done) => (end = () => done(written)));
      });
      // Hono would keep the connection open against the client's wish.
      response.headers.delete('connection');
      resolve(response);
      return send!;
    };
    play({ signal, onGate: begin, onText: (text) => begin(null)(wording.piece(text)) })
      .then((reply) => wording.last(reply).forEach((event) => begin(null)(event)))
      .catch((error: Error) => (send ? send({ error: describeError(error) }) : reject(error)))
      .finally(() => end());
  });
}
