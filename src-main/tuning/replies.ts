import type { Character } from '../characters/character';
import { conversationFor } from '../characters/prompt';
import { historyOf, type PlayerMessage } from '../contract/queries';
import type { Message, Sampling } from '../engine/protocol';
import { digest } from '../store/digest';
import { LocalAuthor } from '../writing/local-author';
import { Writer } from '../writing/writer';
import { correctionFor } from './correction';
import { steeringKey, type Reader } from './readings';
import type { Rejection } from './rejection';
import { replyText, samplingFor } from './reply-text';

export interface Reply {
  text: string;
  /** What followed the profile in its prompt. */
  turn: Message[];
  opening?: string;
  /** The text is the card's own words. */
  retold: boolean;
}

/** Replies to messages that are all treated alike, in one batch, from the cache where it has them. */
export async function writeReplies(
  { engine, record, cache }: Reader,
  character: Character,
  messages: PlayerMessage[],
  rejection: Rejection,
  usualSampling: Sampling,
  signal: AbortSignal,
): Promise<Reply[]> {
  const { steering, steeredTokens, laterSteering, steersPrompt, opening } = rejection;
  const sampling = samplingFor(rejection, usualSampling);
  const writer = new Writer(new LocalAuthor(record.hash, engine, { signal }), cache);
  const corrections = await Promise.all(
    messages.map((message) => correctionFor(writer, character, historyOf(message), message.question, rejection)),
  );
  const conversations = messages.map((message) =>
    conversationFor(character, historyOf(message), message.question, rejection),
  );
  const prompts = await engine.request('encode', conversations, { signal });
  const treatment = [
    record.hash,
    sampling,
    steering && [...steeringKey(steering), steersPrompt ? 'prompt too' : steeredTokens],
    ...(laterSteering ? steeringKey(laterSteering) : []),
  ];
  const keys = prompts.map(({ tokens }) => digest([treatment, tokens], 32));
  const texts = await Promise.all(keys.map((key) => cache.readReply(key)));

  const missing = [...texts.keys()].filter((index) => texts[index] === undefined && !corrections[index]);
  const input = {
    prompts: missing.map((index) => prompts[index]!),
    sampling,
    steering,
    steeredTokens,
    laterSteering,
    steersPrompt,
  };
  for (const [n, { text }] of (await engine.request('generate', input, { signal })).entries()) {
    texts[missing[n]!] = text;
    await cache.writeReply(keys[missing[n]!]!, text);
  }
  return conversations.map(({ context, turn }, index) => ({
    text: corrections[index] ?? replyText(character, messages[index]!, rejection, texts[index] ?? '', true),
    turn: [...context.slice(1), ...turn],
    opening,
    retold: corrections[index] !== undefined,
  }));
}
