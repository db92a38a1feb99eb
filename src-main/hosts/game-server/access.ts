import { createHash, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';

export interface Access {
  key?: string;
  /** Web pages that may call. */
  origins: string[];
}

export interface GameEnv {
  Variables: {
    /** The character that the path names, and the one that stands in place of an API key. */
    inPath?: string;
    inToken?: string;
  };
}
export type GameContext = Context<GameEnv>;

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
}

export function refuseStrangers({ key, origins }: Access): MiddlewareHandler {
  return (context, next) => {
    const { host = '', origin } = context.req.header();
    // Without a key, the Host check is what stops DNS rebinding.
    if (!key && !isLoopback(host.replace(/:\d+$/, ''))) {
      throw new HTTPException(403, {
        message: 'This server answers only to 127.0.0.1 and localhost. Use one of those.',
      });
    }
    if (origin !== undefined && !origins.includes(origin)) {
      throw new HTTPException(403, { message: 'This server answers no web pages. Name yours with --allow-origin.' });
    }
    return next();
  };
}

const hash = (text: string): Buffer => createHash('sha256').update(text).digest();

/**
 * LLMUnity can send nothing but an API key, and Llama-Unreal nothing but a path. So either may hold the server's
 * key, a character, or both as KEY:CHARACTER.
 */
export function readCredentials({ key }: Access): MiddlewareHandler<GameEnv> {
  return (context, next) => {
    let unlocked = !key;
    const withoutKey = (text: string | undefined): string | undefined => {
      if (!key || !text || !timingSafeEqual(hash(`${text}:`.slice(0, key.length + 1)), hash(`${key}:`))) return text;
      unlocked = true;
      return text.slice(key.length + 1);
    };
    // A header's bytes arrive as Latin-1, and a name may be in any script.
    const token = /^Bearer (.+)/i.exec(context.req.header('authorization') ?? '')?.[1];
    context.set('inToken', withoutKey(token && Buffer.from(token, 'latin1').toString()));
    context.set('inPath', withoutKey(context.req.param('character')));
    if (!unlocked)
      throw new HTTPException(401, { message: "The key is missing or wrong. Send the server's key as the API key." });
    return next();
  };
}
