import type { Character } from '../characters/character';
import { conversationFor, type PromptExtras } from '../characters/prompt';
import { beforeStops } from '../characters/speech';
import type { Exchange, Pin } from '../contract/queries';
import type { Verdict } from '../contract/tunings';
import type { Engine } from '../engine/engine';
import type { Completion, EncodedPrompt } from '../engine/protocol';
import { correctionFor } from '../tuning/correction';
import { rejectionFor, withRoles } from '../tuning/rejection';
import { replyText, samplingFor } from '../tuning/reply-text';
import type { Playable } from '../tuning/tuning';
import { decide } from '../tuning/verdict';
import { LocalAuthor } from '../writing/local-author';
import { Writer } from '../writing/writer';
import { readGate } from './gate-reading';
import { trimHistory } from './history';
import { prepareForTurn, stopPreparing, type ChatState } from './preparation';
import type { Turn } from './turn-request';

/** Who is speaking, on which model. Without a tuning the replies are plain. */
export interface Speaker {
  engine: Engine;
  character: Character;
  tuning?: Playable;
  pins?: Pin[];
}

export interface TurnListener {
  signal?: AbortSignal;
  onVerdict?: (verdict: Verdict) => void;
  onText?: (text: string) => void;
}

export interface PlayedTurn {
  reply: string;
  verdict: Verdict | null;
  /** False when the token limit cut the reply short. */
  finished: boolean;
  tokens: { prompt: number; reply: number };
}

/** Tokens set aside for a rejection's instruction and opening, whether or not the gate fires. */
const rejectionRoom = 160;

interface OpenTurn {
  chat: ChatState;
  prompt: EncodedPrompt;
  verdict: Verdict | null;
  encode: (history: Exchange[], message: string, extras: PromptExtras) => Promise<EncodedPrompt>;
}

/** A turn up to the gate's decision. */
export async function openTurn(
  { engine, character, tuning, pins = [] }: Speaker,
  { history: all, message, sampling, game, context = Infinity }: Turn,
  { signal, replies }: { signal?: AbortSignal; replies: boolean },
): Promise<OpenTurn> {
  const urgent = { priority: 'turn', signal } as const;
  const encode: OpenTurn['encode'] = async (history, text, extras) =>
    (await engine.request('encode', [conversationFor(character, history, text, { ...extras, game })], urgent))[0]!;
  const { contextLimit } = await engine.request('info', undefined, urgent);
  const room = Math.min(context, contextLimit) - sampling.maxTokens - rejectionRoom;
  const { history, prompt } = await trimHistory(all, room, (kept) => encode(kept, message, {}));
  const chat = { engine, character, history, game, method: tuning?.gate.method };
  stopPreparing(chat);
  if (!tuning) return { chat, prompt, encode, verdict: null };

  const parts = await readGate(chat, tuning.gate, message, replies ? prompt : undefined, urgent);
  const verdict = decide(character, tuning, pins, { question: message, before: history.at(-1) }, parts, history);
  return { chat, prompt, encode, verdict };
}

/** Plays one turn: prompt, gate, steer, stream. Whatever lets a player talk to a character calls this. */
export async function playTurn(
  speaker: Speaker,
  turn: Turn,
  { signal, onVerdict, onText }: TurnListener = {},
): Promise<PlayedTurn> {
  const { engine, character, tuning } = speaker;
  const { message, sampling, stops = [] } = turn;
  const urgent = { priority: 'turn', signal } as const;
  const { chat, verdict, encode, ...opened } = await openTurn(speaker, turn, { signal, replies: true });
  const { history } = chat;
  const asked = { question: message, before: history.at(-1) };
  let { prompt } = opened;
  let rejection = withRoles({}, tuning?.roles);
  if (verdict) onVerdict?.(verdict);
  if (tuning && verdict?.fired) {
    const variant = sampling.seed + turn.history.length;
    ({ rejection, question: asked.question } = rejectionFor(character, tuning, verdict, message, variant));
    prompt = await encode(history, asked.question, rejection);
  }

  let shown = '';
  const show = (text: string, done: boolean): void => {
    const spoken = beforeStops(text, stops, done);
    if (spoken.length > shown.length) onText?.(spoken.slice(shown.length));
    shown = spoken;
  };
  show(rejection.opening ?? '', false);
  const writer = new Writer(new LocalAuthor('', engine, urgent));
  const correction = await correctionFor(writer, character, history, asked.question, rejection);
  let written: Completion | undefined;
  let raw = '';
  if (!correction) {
    const { steering, steeredTokens, laterSteering } = rejection;
    [written] = await engine.request(
      'generate',
      { prompts: [prompt], sampling: samplingFor(rejection, sampling), steering, steeredTokens, laterSteering },
      { ...urgent, onEvent: ({ text }) => show(replyText(character, asked, rejection, (raw += text), false), false) },
    );
  }
  const finished = Boolean(written?.finished || rejection.opening);
  show(correction ?? replyText(character, asked, rejection, finished ? raw : `${raw}…`, true), true);
  // This turn's lore is of no use to the next, and idle cells slow attention down.
  await engine.request('forget', prompt, urgent);

  // The reply was written on a branch, perhaps steered, that is now gone. It enters the cache afresh, unsteered.
  prepareForTurn({ ...chat, history: [...history, { message, reply: shown }] }).catch(() => undefined);
  return { reply: shown, verdict, finished, tokens: { prompt: prompt.tokens.length, reply: written?.tokens ?? 0 } };
}
