import type { Exchange } from '../contract/queries';
import type { EncodedPrompt } from '../engine/protocol';

/** Old exchanges go in blocks, so that most turns still find their history cached. */
const trimStep = 8;

/** Drops, without tokenising them, the exchanges that could not fit even at eight characters a token. */
function withinReach(history: Exchange[], tokens: number): Exchange[] {
  let characters = 0;
  const tooOld = history.findLastIndex(
    ({ message, reply }) => (characters += message.length + reply.length + 16) > tokens * 8,
  );
  return history.slice(Math.ceil((tooOld + 1) / trimStep) * trimStep);
}

/** The latest exchanges whose prompt has at most `room` tokens, and that prompt. */
export async function trimHistory(
  all: Exchange[],
  room: number,
  encode: (history: Exchange[]) => Promise<EncodedPrompt>,
): Promise<{ history: Exchange[]; prompt: EncodedPrompt }> {
  let history = withinReach(all, room);
  let prompt = await encode(history);
  while (prompt.tokens.length > room && history.length > 0) {
    history = history.slice(Math.min(trimStep, Math.ceil(history.length / 2)));
    prompt = await encode(history);
  }
  return { history, prompt };
}
