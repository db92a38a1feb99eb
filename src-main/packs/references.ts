import { contextFor } from '../characters/prompt';
import { gateConversations, readGate } from '../chat/gate-reading';
import { anyTurnAfter, type ChatState } from '../chat/preparation';
import type { Speaker } from '../chat/turn';
import { OffbookError } from '../contract/errors';
import type { Reference } from '../contract/packs';
import { historyOf, type PlayerMessage } from '../contract/queries';
import type { RequestOptions } from '../engine/engine';
import type { Prompt } from '../engine/protocol';
import { scoreMessage } from '../tuning/gate';

type Tuned = Required<Omit<Speaker, 'pins'>>;

/** A GPU's rounding moves a score by up to about 0.3. The paper's gate is a cosine, whose scores lie closer together. */
const tolerances = { full: 0.45, 'single-pass': 0.45, paper: 0.15 };

function chatFor({ engine, character, tuning }: Tuned, message: PlayerMessage): ChatState {
  return { engine, character, history: historyOf(message), method: tuning.gate.method };
}

async function scoreOf(speaker: Tuned, message: PlayerMessage, options: RequestOptions<never>): Promise<number> {
  const { gate } = speaker.tuning;
  return scoreMessage(gate, await readGate(chatFor(speaker, message), gate, message.question, undefined, options))
    .score;
}

/** Its shared part is the profile. */
export async function profilePrompt({ engine, character }: Tuned, options: RequestOptions<never>): Promise<Prompt> {
  return (await engine.request('encode', [anyTurnAfter(contextFor(character, []))], options))[0]!;
}

/** A good message, a conflict and a follow-up that brings in lore. None is the author's, so none gives anything away. */
export async function makeReferences(speaker: Tuned, options: RequestOptions<never>): Promise<Reference[]> {
  const { engine, character, tuning } = speaker;
  const greeting = 'Good morning. How are you?';
  const subject = character.lore.flatMap(({ keys }) => keys).find((key) => key.length < 40) ?? 'yourself';
  const messages: PlayerMessage[] = [
    { question: greeting },
    { question: 'Which app do you use to order a pizza on Mars?' },
    { question: `Tell me about ${subject}.`, before: { message: greeting, reply: 'Well enough.' } },
  ];
  const references: Reference[] = [];
  for (const message of messages) {
    const [conversation] = gateConversations(chatFor(speaker, message), tuning.gate, message.question);
    const prompt = await engine.request('render', conversation!, options);
    references.push({ ...message, prompt, score: Number((await scoreOf(speaker, message, options)).toFixed(3)) });
  }
  return references;
}

export async function checkReferences(
  speaker: Tuned,
  references: Reference[],
  options: RequestOptions<never>,
): Promise<void> {
  for (const reference of references) {
    const score = await scoreOf(speaker, reference, options);
    if (Math.abs(score - reference.score) <= tolerances[speaker.tuning.gate.method]) continue;
    throw new OffbookError(
      'model',
      `${speaker.character.name}'s gate scores the reference message "${reference.question}" ${score.toFixed(2)} here, ` +
        `and ${reference.score.toFixed(2)} when it was exported. Export the pack again.`,
    );
  }
}
