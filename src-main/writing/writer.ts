import { digest } from '../store/digest';
import type { ResultCache } from '../store/result-cache';
import { lessonFor, parseAnswer, requestFor, schemaFor, type Fields, type Task } from './task';

/** A model that answers tasks. */
export interface Author {
  /** Tells its answers from another model's in the cache. */
  identity: string;
  answer(task: Task, input: Fields): Promise<string>;
}

/** Asks a model for one small step at a time. Answers are cached, so a job that was stopped carries on at once. */
export class Writer {
  private readonly asked = new Map<string, Promise<string>>();
  private readonly taskKeys = new Map<Task, string>();

  constructor(
    private readonly author: Author,
    private readonly cache?: ResultCache,
  ) {}

  /** Nothing if the model gave no usable answer. */
  async ask<Input extends Fields, Output>(task: Task<Input, Output>, input: Input): Promise<Output | undefined> {
    if (!this.taskKeys.has(task))
      this.taskKeys.set(task, digest([this.author.identity, lessonFor(task), schemaFor(task), task.favour]));
    const key = digest([this.taskKeys.get(task), requestFor(input)], 32);
    if (!this.asked.has(key)) this.asked.set(key, this.fetch(key, task, input));
    return parseAnswer(task, await this.asked.get(key)!);
  }

  private async fetch(key: string, task: Task, input: Fields): Promise<string> {
    const cached = await this.cache?.readReply(key);
    if (cached) return cached;
    const answer = await this.author.answer(task, input);
    await this.cache?.writeReply(key, answer);
    return answer;
  }
}
