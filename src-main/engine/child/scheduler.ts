import { priorities, type Priority } from '../protocol';

/** Work that yields between native calls. It yields `blocked` when it must wait for other work to finish. */
export type Steps<Result = void> = Generator<'blocked' | undefined, Result, undefined>;

interface Task {
  id: number;
  rank: number;
  steps: Steps<unknown>;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
}

/** Runs one step of the most urgent task at a time, and reads new requests between steps. */
export class Scheduler {
  private tasks: Task[] = [];
  private scheduled = false;

  run(id: number, priority: Priority, steps: Steps<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.tasks.push({ id, rank: priorities.indexOf(priority), steps, resolve, reject });
      this.tasks.sort((a, b) => a.rank - b.rank);
      this.schedule();
    });
  }

  /** The task's `finally` blocks release what it holds. */
  cancel(id: number): void {
    const task = this.tasks.find((candidate) => candidate.id === id);
    task?.steps.return(undefined);
  }

  private schedule(): void {
    if (this.scheduled || this.tasks.length === 0) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.tasks.some((task) => this.advance(task));
      this.schedule();
    });
  }

  /** Returns whether the task got any further. */
  private advance(task: Task): boolean {
    try {
      const step = task.steps.next();
      if (!step.done) return step.value !== 'blocked';
      task.resolve(step.value);
    } catch (error) {
      task.reject(error);
    }
    this.tasks = this.tasks.filter((other) => other !== task);
    return true;
  }
}
