import { join } from 'node:path';
import { z } from 'zod';
import type { Character } from '../../characters/character';
import { listFolder } from '../../store/files';
import { readJsonInput } from '../../store/input-files';
import { packageRoot } from '../../store/locations';
import { readLabelledCharacters } from '../../tuning/bank/bank';
import type { Case } from './brief';

const fileSchema = z.object({
  exam: z.boolean(),
  /** `grades` has a digit for each dimension. */
  replies: z.array(
    z.object({ query: z.string(), from: z.string(), text: z.string(), grades: z.string().regex(/^[012]{9}$/) }),
  ),
});

export interface GradedCase extends Case {
  id: string;
  from: string;
  grades: number[];
}

export interface GradedCharacter {
  character: Character;
  exam: boolean;
  cases: GradedCase[];
}

/** Replies of known quality, for some of the bank's characters. A readout learns from the lessons; the exam has others. */
export async function readSyllabus(): Promise<{ lessons: GradedCharacter[]; exam: GradedCharacter[] }> {
  const folder = join(packageRoot, 'resources', 'judging');
  const cast = await readLabelledCharacters(join(packageRoot, 'resources', 'bank'));
  const names = await listFolder(folder, '.json');
  const graded = cast.filter(({ character }) => names.includes(`${character.id}.json`));
  const all = await Promise.all(
    graded.map(async ({ character, queries }) => {
      const { exam, replies } = fileSchema.parse(await readJsonInput(join(folder, `${character.id}.json`)));
      const cases = replies.map(({ query: id, from, text, grades }) => {
        const query = queries.find((one) => one.id === id)!;
        // A query that was saved from a chat has no reference reply, so one in eight of these goes without.
        return {
          id,
          from,
          query: /^.[01]/.test(id) ? { ...query, response: '' } : query,
          reply: text,
          grades: [...grades].map(Number),
        };
      });
      return { character, exam, cases };
    }),
  );

  return { lessons: all.filter(({ exam }) => !exam), exam: all.filter(({ exam }) => exam) };
}
