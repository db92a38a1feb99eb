import type { Character } from '../characters/character';
import { contextFor } from '../characters/prompt';
import type { Exchange } from '../contract/queries';
import type { Method } from '../contract/tunings';
import type { GameText } from '../contract/turns';
import type { Engine } from '../engine/engine';
import type { Conversation, Message } from '../engine/protocol';
import { digest } from '../store/digest';

/** A chat as it stands between two turns. */
export interface ChatState {
  engine: Engine;
  character: Character;
  history: Exchange[];
  game?: GameText;
  method?: Method;
}

/** The full gate sees only the last exchange. */
export function gateHistory({ history, method }: ChatState): Exchange[] {
  return method === 'full' ? history.slice(-1) : history;
}

/** A conversation whose shared part is just this context. */
export function anyTurnAfter(context: Message[]): Conversation {
  return { context, turn: [{ role: 'user', content: '.' }] };
}

/** A busy server is never idle, so its preparations would pile up. */
const mostPreparations = 8;
const running = new Map<string, AbortController>();
const keyOf = ({ engine, character, history }: ChatState): string => digest([engine.pid, character.id, history]);

/** Decodes what the next turn will start with, unsteered, while the engine has nothing else to do. */
export async function prepareForTurn(chat: ChatState): Promise<void> {
  const { engine, character, history, game, method } = chat;
  const [forReply, forGate] = [contextFor(character, history, game), contextFor(character, gateHistory(chat))];
  const contexts = method && forGate.length < forReply.length ? [forReply, forGate] : [forReply];
  const [key, controller] = [keyOf(chat), new AbortController()];
  const idle = { priority: 'idle', signal: controller.signal } as const;
  running.get(key)?.abort();
  running.set(key, controller);
  for (const old of [...running.values()].slice(0, -mostPreparations)) old.abort();
  try {
    const prompts = await engine.request('encode', contexts.map(anyTurnAfter), idle);
    await Promise.all(prompts.map((prompt) => engine.request('warm', prompt, idle)));
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  } finally {
    if (running.get(key) === controller) running.delete(key);
  }
}

/** The turn has come, and will decode what is still missing itself. Other chats' preparations go on. */
export function stopPreparing(chat: ChatState): void {
  running.get(keyOf(chat))?.abort();
}
