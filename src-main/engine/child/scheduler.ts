import { isDeepStrictEqual } from 'node:util';
import { priorities, type Priority, type Steering } from '../protocol';
import type { Row } from './context';

/** The next token of each of a task's replies. The task resumes with its first row's place in the batch. */
export interface TokenStep {
  rows: Row[];
  steering: Steering | undefined;
  decode: (rows: Row[]) => void;
}

/** `asking` comes before a request for room in the context, and `blocked` while there is none. */
type Pause = 'asking' | 'blocked' | TokenStep | undefined;

/** Work that yields between native calls. */
export type Steps<Result = void> = Generator<Pause, Result, number>;

interface Task {
  id: number;
  rank: number;
  steps: Steps<unknown>;
  pause?: Pause;
  /** When it last moved, counted in steps. */
  movedAt: number;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
}

const isWriting = (task: Task): task is Task & { pause: TokenStep } => typeof task.pause === 'object';

/** Runs the most urgent work a step at a time, and reads new requests between steps. */
export class Scheduler {
  private tasks: Task[] = [];
  private scheduled = false;
  private clock = 0;

  run(id: number, priority: Priority, steps: Steps<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.tasks.push({ id, rank: priorities.indexOf(priority), steps, movedAt: 0, resolve, reject });
      this.tasks.sort((a, b) => a.rank - b.rank);
      this.schedule();
    });
  }

  /** The task's `finally` blocks release what it holds. */
  cancel(id: number): void {
    const task = this.tasks.find((candidate) => candidate.id === id);
    if (task) this.resume(task, () => task.steps.return(undefined));
  }

  private schedule(): void {
    if (this.scheduled || this.tasks.length === 0) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.step();
      this.schedule();
    });
  }

  /** Turns advance side by side. Other work goes strictly in order, so that its batches, and its rounding, repeat. */
  private step(): void {
    let roomWanted = false;
    const advance = (task: Task): boolean => {
      // Room goes to the first who asked, or small work could starve large.
      if (roomWanted && (task.pause === 'asking' || task.pause === 'blocked')) return false;
      this.resume(task, () => task.steps.next(0));
      roomWanted ||= task.pause === 'blocked';
      return task.pause !== 'blocked';
    };
    const turns = (): Task[] => this.tasks.filter(({ rank }) => rank === 0);
    const prepared = turns().some((task) => !isWriting(task) && advance(task));
    if (this.write(turns()) || prepared) return;
    this.tasks.some((task) => task.rank > 0 && (this.write([task]) || advance(task)));
  }

  /** Decodes one batch: for the reply that has waited longest, and all that are steered just as it is. */
  private write(tasks: Task[]): boolean {
    const writing = tasks.filter(isWriting).sort((a, b) => a.movedAt - b.movedAt);
    const lead = writing[0]?.pause;
    if (!lead) return false;
    const batch = writing.filter(({ pause }) => isDeepStrictEqual(pause.steering, lead.steering));
    try {
      lead.decode(batch.flatMap(({ pause }) => pause.rows));
    } catch (error) {
      for (const task of batch) this.resume(task, () => task.steps.throw(error));
      return true;
    }
    let firstRow = 0;
    for (const task of batch) {
      const { length } = task.pause.rows;
      // A task yields again before it decodes anything, so the logits last until all have read them.
      this.resume(task, () => task.steps.next(firstRow));
      firstRow += length;
    }
    return true;
  }

  private resume(task: Task, move: () => IteratorResult<Pause, unknown>): void {
    task.movedAt = ++this.clock;
    task.pause = undefined;
    try {
      const step = move();
      if (!step.done) return void (task.pause = step.value);
      task.resolve(step.value);
    } catch (error) {
      task.reject(error);
    }
    this.tasks = this.tasks.filter((other) => other !== task);
  }
}
