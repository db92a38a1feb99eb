import type { Character } from '../characters/character';
import { conversationFor, type PromptExtras } from '../characters/prompt';
import type { Exchange, Query } from '../contract/queries';
import type { Verdict } from '../contract/tunings';
import type { Engine } from '../engine/engine';
import type { EncodedPrompt, Sampling } from '../engine/protocol';
import { correctionFor } from '../tuning/correction';
import { rejectionFor, type Rejection } from '../tuning/rejection';
import { replyText, samplingFor } from '../tuning/reply-text';
import type { Tuning } from '../tuning/tuning';
import { decide } from '../tuning/verdict';
import { LocalAuthor } from '../writing/local-author';
import { Writer } from '../writing/writer';
import { readGate } from './gate-reading';
import { prepareForTurn, stopPreparing, type ChatState } from './preparation';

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
  const encode = async (history: Exchange[], text = message, extras?: PromptExtras): Promise<EncodedPrompt> =>
    (await engine.request('encode', [conversationFor(character, history, text, extras)], urgent))[0]!;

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
    const parts = await readGate(chatWith(history), tuning.gate, message, prompt, urgent);
    verdict = decide(character, tuning, speaker.pins ?? [], asked, parts, history);
    onVerdict?.(verdict);
    if (verdict.fired) {
      const variant = sampling.seed + turn.history.length;
      ({ rejection, question: asked.question } = rejectionFor(character, tuning, verdict, message, variant));
      prompt = await encode(history, asked.question, rejection);
    }
  }

  let shown = '';
  const show = (spoken: string): void => {
    if (spoken.length > shown.length) onText?.(spoken.slice(shown.length));
    shown = spoken;
  };
  show(rejection.opening ?? '');
  const writer = new Writer(new LocalAuthor('', engine, urgent));
  const correction = await correctionFor(writer, character, history, asked.question, rejection);
  if (correction) show(correction);
  else {
    let raw = '';
    const { steering, steeredTokens } = rejection;
    const [completion] = await engine.request(
      'generate',
      { prompts: [prompt], sampling: samplingFor(rejection, sampling), steering, steeredTokens },
      { ...urgent, onEvent: ({ text }) => show(replyText(character, asked, rejection, (raw += text), false)) },
    );
    show(replyText(character, asked, rejection, raw + (completion?.finished || rejection.opening ? '' : '…'), true));
  }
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
