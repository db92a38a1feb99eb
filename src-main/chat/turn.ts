import type { Character } from '../characters/character';
import { conversationFor, type PromptExtras } from '../characters/prompt';

import type { Exchange, Query } from '../contract/queries';
import type { Verdict } from '../contract/tunings';
import type { Engine, RequestOptions } from '../engine/engine';
import type { EncodedPrompt, Sampling } from '../engine/protocol';
import { commonPrefix } from '../engine/token-lists';
import { planFor } from '../tuning/gate';
import { planRejection, type Rejection } from '../tuning/rejection';
import { replyText, samplingFor } from '../tuning/reply-text';
import type { Tuning } from '../tuning/tuning';
import { decide } from '../tuning/verdict';
import { gateHistory, prepareForTurn, stopPreparing, type ChatState } from './preparation';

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

/** Plays one turn: prompt, gate, steer, stream. Whatever lets a player talk to a character calls this. */
export async function playTurn(
  speaker: Speaker,
  turn: Turn,
  { signal, onVerdict, onText }: TurnListener = {},
): Promise<{ reply: string; verdict: Verdict | null }> {
  const { engine, character, tuning } = speaker;
  const { message, sampling } = turn;
  const chatWith = (history: Exchange[]): ChatState => ({ engine, character, history, method: tuning?.gate.method });
  stopPreparing(chatWith(turn.history));
  const urgent = { priority: 'turn', signal } as const;
  const encode = async (history: Exchange[], extras?: PromptExtras): Promise<EncodedPrompt> =>
    (await engine.request('encode', [conversationFor(character, history, message, extras)], urgent))[0]!;

  const room = (await engine.request('info', undefined, urgent)).contextLimit - sampling.maxTokens - rejectionRoom;
  let history = withinReach(turn.history, room);
  let prompt = await encode(history);
  while (prompt.tokens.length > room && history.length > 0) {
    history = history.slice(Math.min(trimStep, Math.ceil(history.length / 2)));
    prompt = await encode(history);
  }

  const asked = { question: message, before: history.at(-1) };
  let verdict: Verdict | null = null;
  let rejection: Rejection = {};
  if (tuning) {
    const seen = gateHistory(chatWith(history));
    const states = await readGate(engine, tuning, prompt, seen && (await encode(seen)), urgent);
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
  const [completion] = await engine.request(
    'generate',
    { prompts: [prompt], sampling: samplingFor(rejection, sampling), steering, steeredTokens },
    { ...urgent, onEvent: ({ text }) => show(text) },
  );
  show(completion?.finished || rejection.opening ? '' : '…', true);
  // This turn's lore is of no use to the next, and idle cells slow attention down.
  await engine.request('forget', prompt, urgent);

  // The reply was written on a branch, perhaps steered, that is now gone. It enters the cache afresh, unsteered.
  prepareForTurn(chatWith([...history, { message, reply: shown }])).catch(() => undefined);
  return { reply: shown, verdict };
}

/** Drops, without tokenising them, the exchanges that could not fit even at eight characters a token. */
function withinReach(history: Exchange[], tokens: number): Exchange[] {
  let characters = 0;
  const tooOld = history.findLastIndex(
    ({ message, reply }) => (characters += message.length + reply.length + 16) > tokens * 8,
  );
  return history.slice(Math.ceil((tooOld + 1) / trimStep) * trimStep);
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
