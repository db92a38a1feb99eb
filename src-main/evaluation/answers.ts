import type { Character } from '../characters/character';
import { groupBy } from '../contract/group-by';
import { startStage, type Job } from '../contract/progress';
import { historyOf, type PlayerMessage } from '../contract/queries';
import type { Verdict } from '../contract/tunings';
import type { Sampling } from '../engine/protocol';
import type { Reader } from '../tuning/readings';
import { rejectionFor, withRoles, type Rejection } from '../tuning/rejection';
import { writeReplies, type Reply } from '../tuning/replies';
import type { Playable } from '../tuning/tuning';

/** What all of an arm's replies have in common. */
export interface Stage {
  reader: Reader;
  character: Character;
  sampling: Sampling;
  job: Job;
  /** Shown as progress. */
  title: string;
}

interface Ask<Message> {
  message: Message;
  rejection: Rejection;
  /** Messages of one group have the same rejection, and are decoded together. */
  group: string;
}

/** About as many as the engine decodes at once. A stop loses no more than this. */
const largestBatch = 10;

async function answer(
  { reader, character, sampling, job, title }: Stage,
  asks: Ask<PlayerMessage>[],
): Promise<Reply[]> {
  const advance = startStage(job, `Writing replies: ${title}`, asks.length);
  const replies = new Map<Ask<PlayerMessage>, Reply>();
  advance(0);
  for (const group of groupBy(asks, (ask) => ask.group)) {
    for (let start = 0; start < group.length; start += largestBatch) {
      const batch = group.slice(start, start + largestBatch);
      const written = await writeReplies(
        reader,
        character,
        batch.map(({ message }) => message),
        batch[0]!.rejection,
        sampling,
        job.signal,
      );
      batch.forEach((ask, index) => replies.set(ask, written[index]!));
      advance(replies.size);
    }
  }
  return asks.map((ask) => replies.get(ask)!);
}

export function answerAlike(stage: Stage, messages: PlayerMessage[], rejection: Rejection = {}): Promise<Reply[]> {
  return answer(
    stage,
    messages.map((message) => ({ message, rejection, group: '' })),
  );
}

/** The reply that a chat with this seed gives if the gate fires. */
export function answerSteered<Message extends PlayerMessage>(
  stage: Stage,
  tuning: Playable,
  messages: Message[],
  verdicts: Verdict[],
  variantOf = (message: Message): number => stage.sampling.seed + historyOf(message).length,
): Promise<Reply[]> {
  const asks = messages.map((message, index) => {
    const [verdict, variant] = [verdicts[index]!, variantOf(message)];
    const { rejection, question } = rejectionFor(stage.character, tuning, verdict, message.question, variant);
    return { message: { question, before: message.before }, rejection, group: `${verdict.kind} ${variant}` };
  });
  return answer(stage, asks);
}

/** What the player reads: steered where the gate fires, and else plain. */
export async function answerTuned<Message extends PlayerMessage>(
  stage: Stage,
  tuning: Playable,
  messages: Message[],
  verdicts: Verdict[],
  variantOf?: (message: Message) => number,
): Promise<Reply[]> {
  const where = <Item>(items: Item[], fired: boolean): Item[] => items.filter((_, at) => verdicts[at]!.fired === fired);
  const steered = await answerSteered(stage, tuning, where(messages, true), where(verdicts, true), variantOf);
  const plain = await answerAlike(stage, where(messages, false), withRoles({}, tuning.roles));
  return verdicts.map(({ fired }) => (fired ? steered : plain).shift()!);
}
