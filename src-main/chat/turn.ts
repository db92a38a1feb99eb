import type { Character } from '../characters/character';
import { contextFor, conversationFor, type PromptExtras } from '../characters/prompt';

import type { Exchange, Query } from '../contract/queries';
import type { Method, Verdict } from '../contract/tunings';
import type { Engine, RequestOptions } from '../engine/engine';
import type { EncodedPrompt, Sampling } from '../engine/protocol';
import { commonPrefix } from '../engine/token-lists';
import { planFor } from '../tuning/gate';
import { planRejection, type Rejection } from '../tuning/rejection';
import { replyText, samplingFor } from '../tuning/reply-text';
import type { Tuning } from '../tuning/tuning';
import { decide } from '../tuning/verdict';

/** Who is speaking, on which model. Without a tuning the replies are plain. */
export interface Speaker {
  engine: Engine;
  character: Character;
  tuning?: Tuning;
  pins?: Query[];
}

export interface Turn {
  history: Exchange[];
  message: string;
  sampling: Sampling;
}

export interface TurnListener {
  signal?: AbortSignal;
  onVerdict?: (verdict: Verdict) => void;
  onText?: (text: string) => void;
}

/** Old exchanges go in blocks, so that most turns still find their history cached. */
const trimStep = 8;
/** Tokens set aside for a rejection's instruction and opening, whether or not the gate fires. */
const rejectionRoom = 160;

/** The work ahead of need that follows a turn. The next turn calls it off, and decodes what it needs itself. */
const preparations = new WeakMap<Engine, AbortController>();

/** Plays one turn: prompt, gate, steer, stream. Whatever lets a player talk to a character calls this. */
export async function playTurn(
  speaker: Speaker,
  turn: Turn,
  { signal, onVerdict, onText }: TurnListener = {},
): Promise<{ reply: string; verdict: Verdict | null }> {
  const { engine, character, tuning } = speaker;
  const { message, sampling } = turn;
  preparations.get(engine)?.abort();
  const urgent = { priority: 'turn', signal } as const;
  const encode = async (history: Exchange[], extras?: PromptExtras): Promise<EncodedPrompt> =>
    (await engine.request('encode', [conversationFor(character, history, message, extras)], urgent))[0]!;

  const room = (await engine.request('info', undefined, urgent)).contextLimit - sampling.maxTokens - rejectionRoom;
  let { history } = turn;
  let prompt = await encode(history);
  while (prompt.tokens.length > room && history.length > 0) {
    history = history.slice(Math.min(trimStep, Math.ceil(history.length / 2)));
    prompt = await encode(history);
  }

  const asked = { question: message, before: history.at(-1) };
  let verdict: Verdict | null = null;
  let rejection: Rejection = {};
  if (tuning) {
    const apart = readsApart(tuning.gate.method, history) ? await encode(history.slice(-1)) : undefined;
    const states = await readGate(engine, tuning, prompt, apart, urgent);
    verdict = decide(character, tuning, speaker.pins ?? [], asked, states);
    onVerdict?.(verdict);
    if (verdict.fired) {
      rejection = planRejection(
        character,
        tuning.directions,
        tuning.record,
        verdict.kind,
        sampling.seed + turn.history.length,
      );
      prompt = await encode(history, rejection);
    }
  }

  let raw = '';
  let shown = '';
  const show = (text: string, done = false): void => {
    const spoken = replyText(character, asked, rejection, (raw += text), done);
    if (spoken.length > shown.length) onText?.(spoken.slice(shown.length));
    shown = spoken;
  };
  const { steering, steeredTokens } = rejection;
  show('');
  await engine.request(
    'generate',
    { prompts: [prompt], sampling: samplingFor(rejection, sampling), steering, steeredTokens },
    { ...urgent, onEvent: ({ text }) => show(text) },
  );
  show('', true);
  // This turn's lore is of no use to the next, and idle cells slow attention down.
  await engine.request('forget', prompt, urgent);

  // The reply was written on a branch, perhaps steered, that is now gone. It enters the cache afresh, unsteered.
  const preparation = new AbortController();
  preparations.set(engine, preparation);
  const later = [...history, { message, reply: shown }];
  prepareForTurn(speaker, later, tuning?.gate.method, preparation.signal).catch(() => undefined);
  return { reply: shown, verdict };
}

/** The full gate sees only the last exchange. In a chat no longer than that, it shares the reply's prompt. */
function readsApart(method: Method | undefined, history: Exchange[]): boolean {
  return method === 'full' && history.length > 1;
}

/**
 * Rounding depends on how tokens were batched and where they lie in the cache. Both ways of reading leave the reply's
 * prompt just as a plain turn would, so that with the gate shut the same seed gives the very same reply.
 */
async function readGate(
  engine: Engine,
  { gate }: Tuning,
  prompt: EncodedPrompt,
  apart: EncodedPrompt | undefined,
  options: RequestOptions<never>,
): Promise<Float32Array> {
  const { layers, spans } = planFor(gate);
  const read = apart ?? prompt;
  let states: Float32Array = new Float32Array();
  if (apart) await engine.request('warm', prompt, options);
  await engine.request(
    'capture',
    { prompts: [{ ...read, spans: spans(read) }], layers, keep: !apart },
    { ...options, onEvent: (event) => (states = event.states) },
  );
  if (apart) await engine.request('forget', { ...apart, shared: commonPrefix(apart.tokens, prompt.tokens) }, options);
  return states;
}

/** Decodes what the next turn will start with, while the engine has nothing else to do. */
export async function prepareForTurn(
  { engine, character }: Speaker,
  history: Exchange[],
  method?: Method,
  signal?: AbortSignal,
): Promise<void> {
  const histories = readsApart(method, history) ? [history, history.slice(-1)] : [history];
  const conversations = histories.map((past) => ({
    context: contextFor(character, past),
    turn: [{ role: 'user' as const, content: '.' }],
  }));
  const idle = { priority: 'idle', signal } as const;
  const prompts = await engine.request('encode', conversations, idle);
  await Promise.all(prompts.map((prompt) => engine.request('warm', prompt, idle)));
}
