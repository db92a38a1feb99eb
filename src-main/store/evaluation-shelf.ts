import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { runSchema, type Run, type RunSummary } from '../contract/evaluations';
import { gradesSchema, type Grades } from '../contract/rubric';
import { Document } from './document';
import { FileMemo } from './file-memo';
import { listFolder, writeDurably, type Locked } from './files';

/** The question and the reply are there for whoever reads the file. */
const overruleSchema = z.object({ key: z.string(), question: z.string(), reply: z.string(), grades: gradesSchema });
const gradesFile = z.object({ replies: z.array(overruleSchema) });
const summaries = new FileMemo<RunSummary | undefined>();

/** One character's evaluation runs, and the grades that the author has given. */
export class EvaluationShelf {
  private readonly runs: string;
  private readonly grades: Document<z.infer<typeof gradesFile>>;

  constructor(
    folder: string,
    private readonly locked: Locked,
  ) {
    this.runs = join(folder, 'runs');
    this.grades = new Document(join(folder, 'grades.json'), gradesFile);
  }

  /** Newest first. A damaged run is passed over: it can be made again. */
  async list(): Promise<RunSummary[]> {
    const all: RunSummary[] = [];
    for (const name of await listFolder(this.runs, '.json')) {
      const document = new Document(join(this.runs, name), runSchema);
      const summary = await summaries.get(document.path, async () => {
        const run = await document.read().catch(() => null);
        if (!run || `${run.id}.json` !== name) return undefined;
        return { id: run.id, madeAt: run.madeAt, model: run.model, queries: run.queries.length, arms: run.arms.length };
      });
      if (summary) all.push(summary);
    }
    return all.sort((a, b) => (a.madeAt < b.madeAt ? 1 : -1));
  }

  async read(id: string): Promise<Run | null> {
    return /^\w{1,64}$/.test(id) ? this.run(id).read() : null;
  }

  async save(run: Run): Promise<Run> {
    return this.locked(async () => {
      // Runs are large and can be made again, so they stay out of git.
      await writeDurably(join(this.runs, '.gitignore'), '*\n');
      await rm(this.run(run.id).path, { force: true });
      return this.run(run.id).update(() => run);
    });
  }

  async delete({ id }: Run): Promise<void> {
    await this.locked(() => rm(this.run(id).path, { force: true }));
  }

  async readOverruled(): Promise<Record<string, Grades>> {
    return Object.fromEntries((await this.grades.read())?.replies.map(({ key, grades }) => [key, grades]) ?? []);
  }

  async overrule(entry: z.infer<typeof overruleSchema>): Promise<void> {
    await this.locked(() =>
      this.grades.update((file) => ({
        replies: [...(file?.replies ?? []).filter(({ key }) => key !== entry.key), entry]
          .filter(({ grades }) => Object.keys(grades).length > 0)
          .sort((a, b) => (a.key < b.key ? -1 : 1)),
      })),
    );
  }

  private run(id: string): Document<Run> {
    return new Document(join(this.runs, `${id}.json`), runSchema);
  }
}
