import type { Character } from '../characters/character';
import { contextFor } from '../characters/prompt';
import type { Exchange } from '../contract/queries';
import type { Method } from '../contract/tunings';
import type { Engine } from '../engine/engine';
import { digest } from '../store/digest';

/** A chat as it stands between two turns. */
export interface ChatState {
  engine: Engine;
  character: Character;
  history: Exchange[];
  method?: Method;
}

/** The full gate sees only the last exchange. In a chat no longer than that, it shares the reply's prompt. */
export function gateHistory({ history, method }: ChatState): Exchange[] | undefined {
  return method === 'full' && history.length > 1 ? history.slice(-1) : undefined;
}

const running = new Map<string, AbortController>();
const keyOf = ({ engine, character, history }: ChatState): string => digest([engine.pid, character.id, history]);

/** Decodes what the next turn will start with, unsteered, while the engine has nothing else to do. */
export async function prepareForTurn(chat: ChatState): Promise<void> {
  const { engine, character, history } = chat;
  const conversations = [history, gateHistory(chat)].flatMap((past) =>
    past ? [{ context: contextFor(character, past), turn: [{ role: 'user' as const, content: '.' }] }] : [],
  );
  const [key, controller] = [keyOf(chat), new AbortController()];
  const idle = { priority: 'idle', signal: controller.signal } as const;
  running.set(key, controller);
  try {
    const prompts = await engine.request('encode', conversations, idle);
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
