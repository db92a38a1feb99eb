import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine, RequestOptions } from '../engine/engine';
import { lessonFor, requestFor, schemaFor, type Fields, type Task } from './task';
import type { Author } from './writer';

interface Waiting {
  input: Fields;
  resolve: (answer: string) => void;
  reject: (error: unknown) => void;
}

/** A stop loses at most this many answers. */
const largestBatch = 24;
/** Long enough for the steps that one batch set free to ask for their next. */
const gatherMilliseconds = 15;
const greedy = { seed: 0, temperature: 0, topK: 40, topP: 1, minP: 0, repeatPenalty: 1 };

/** The local model. Whatever is asked of one task at about the same time is decoded together, behind one prefix. */
export class LocalAuthor implements Author {
  private readonly queues = new Map<Task, Waiting[]>();
  private working = false;

  constructor(
    readonly identity: string,
    private readonly engine: Engine,
    private readonly options: RequestOptions<never>,
  ) {}

  answer(task: Task, input: Fields): Promise<string> {
    return new Promise((resolve, reject) => {
      if (!this.queues.has(task)) this.queues.set(task, []);
      this.queues.get(task)!.push({ input, resolve, reject });
      if (!this.working) void this.work();
    });
  }

  /** Tasks go in the order in which they were first asked, which lets the later steps gather. */
  private async work(): Promise<void> {
    this.working = true;
    for (const [task, queue] of this.queues) {
      await sleep(gatherMilliseconds);
      while (queue.length > 0) await this.run(task, queue.splice(0, largestBatch));
      this.queues.delete(task);
    }
    this.working = false;
  }

  private async run(task: Task, batch: Waiting[]): Promise<void> {
    const { priority, signal } = this.options;
    try {
      const context = lessonFor(task);
      const conversations = batch.map(({ input }) => ({ context, turn: [requestFor(input)] }));
      const prompts = await this.engine.request('encode', conversations, { priority, signal });
      const input = {
        prompts,
        sampling: { ...greedy, maxTokens: task.maxTokens, favour: task.favour },
        schema: schemaFor(task),
      };
      const completions = await this.engine.request('generate', input, { priority, signal });
      for (const [index, { text }] of completions.entries()) batch[index]!.resolve(text);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}
