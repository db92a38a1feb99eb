import { defaultSampling } from '../characters/speech';
import type { Message } from '../engine/protocol';
import type { Engine } from '../engine/engine';
import type { GameListener, GameReply } from './stage';

/** LLMUnity asks for a summary of old turns in a lone message. A player's always comes after a system message. */
export function isSummaryRequest([first, ...others]: Message[]): boolean {
  return others.length === 0 && first?.role === 'user' && /Messages:\n\w+: /.test(first.content);
}

/** Out of character, ungated and unsteered. */
export async function summarise(engine: Engine, turn: Message[], { signal, onText }: GameListener): Promise<GameReply> {
  const urgent = { priority: 'turn', signal } as const;
  const prompts = await engine.request('encode', [{ context: [], turn }], urgent);
  const sampling = { ...defaultSampling, seed: 0, temperature: 0, maxTokens: 192, stopAt: undefined };
  const [written] = await engine.request(
    'generate',
    { prompts, sampling },
    { ...urgent, onEvent: ({ text }) => onText?.(text) },
  );
  await engine.request('forget', prompts[0]!, urgent);
  const { text, finished, tokens } = written!;
  return { reply: text, finished, tokens: { prompt: prompts[0]!.tokens.length, reply: tokens }, gate: null };
}
