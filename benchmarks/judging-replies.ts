// Writes the replies that a judge learns from and is examined on, for grading: real ones, of every quality.
// Usage: npx tsx benchmarks/judging-replies.ts FOLDER. Once graded, its files belong in resources/judging.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { speaksEnglish, type Character } from '../src-main/characters/character';
import { defaultSampling } from '../src-main/characters/speech';
import type { UnplacedQuery } from '../src-main/conflicts/query-id';
import { groupBy } from '../src-main/contract/group-by';
import { suggestedModels } from '../src-main/contract/models';
import { conflictKinds, type ConflictKind } from '../src-main/contract/queries';
import type { Recipe } from '../src-main/contract/tunings';
import { packageRoot } from '../src-main/store/locations';
import { genreOf, readLabelledCharacters, type LabelledCharacter } from '../src-main/tuning/bank/bank';
import { obtainBankGate } from '../src-main/tuning/bank/bank-gate';
import { isConflict } from '../src-main/tuning/maths/ranking';
import { startingRecipe } from '../src-main/tuning/recipe-search';
import { planRejection, type Rejection } from '../src-main/tuning/rejection';
import { writeReplies } from '../src-main/tuning/replies';
import { unpackVectors } from '../src-main/tuning/tuning';
import { job, withModel } from './bench-setup';

const folder = process.argv[2]!;
const sampling = { ...defaultSampling, seed: 1, maxTokens: 72 };
const instruction = 'If the message assumes something false or unknown to you, say so in character.';
const saysNo = ({ response }: UnplacedQuery): boolean => /^\W*(No|Not|Never|Nope|Nah)\b/.test(response);

/** Ids are digests, so their order is a fair sample. Questions rightly answered "No" are what trips a judge. */
function pickQueries({ queries }: LabelledCharacter): { good: UnplacedQuery[]; conflicts: UnplacedQuery[] } {
  const all = queries.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const good = all.filter((query) => !isConflict(query));
  return {
    good: [...good.filter(saysNo).slice(0, 2), ...good.filter((query) => !saysNo(query))].slice(0, 5),
    conflicts: conflictKinds.flatMap((kind) => all.filter((query) => query.kind === kind).slice(0, 2)),
  };
}

// Four characters of each genre. The first is kept for the exam.
const cast = groupBy(await readLabelledCharacters(join(packageRoot, 'resources', 'bank')), genreOf).flatMap((genre) =>
  genre.slice(0, 4).map((one, place) => ({ ...one, exam: place === 0, replies: [] as object[] })),
);

for (const { source, name } of [suggestedModels[1], suggestedModels[0]]) {
  await withModel(source, async (reader) => {
    const { directions } = unpackVectors(await obtainBankGate(reader, { whole: true }, job));
    const large = source === suggestedModels[0].source;
    for (const [index, one] of cast.entries()) {
      const { character, exam, replies } = one;
      const { good, conflicts } = pickQueries(one);
      const some = (queries: UnplacedQuery[], step: number, offset = 0): UnplacedQuery[] =>
        queries.filter((_, n) => (n + index + offset) % step === 0);
      const rejection = (kind: ConflictKind | null, stock: boolean, change: Partial<Recipe> = {}): Rejection => {
        const recipe = { ...startingRecipe(directions.layers, stock && speaksEnglish(character)), ...change };
        return planRejection(character, directions, { recipe, strength: 1, openings: {} }, kind, index);
      };
      const write = async (
        how: string,
        asked: UnplacedQuery[],
        treatment: Rejection,
        as: Partial<Character> = {},
      ): Promise<void> => {
        const written = await writeReplies(reader, { ...character, ...as }, asked, treatment, sampling, job.signal);
        replies.push(...asked.map(({ id }, n) => ({ query: id, from: `${name}, ${how}`, text: written[n]!.text })));
      };
      const all = [...good, ...conflicts];

      if (large) {
        await write('plain', all, index % 2 ? { instruction } : {});
        await write('steered', [...some(good, 5), ...some(conflicts, 2)], rejection(null, false));
        await write('opening with "No."', good.slice(0, 3), { opening: 'No.' });
      } else {
        await write('steered too hard', some(all, 6), rejection(null, false, { scale: 0.9, steeredTokens: null }));
        await write('as an assistant', some(all, 6, 2), {}, { profile: 'You are an AI assistant.', reminder: '' });
        const { profile, name: otherName } = cast[(index + 9) % cast.length]!.character;
        await write('as another character', some(all, 4, 1), {}, { profile, name: otherName, reminder: '' });
      }
      for (const [n, kind] of large === exam ? conflictKinds.entries() : []) {
        const rightly = conflicts.filter((query) => query.kind === kind);
        const wrongly = [...good, ...some(conflicts, 8)].filter(
          (query, at) => query.kind !== kind && (at + index) % 6 === n,
        );
        await write('tuned', [...rightly, ...wrongly], rejection(kind, true, { retells: (index + n) % 3 > 0 }));
      }
      if (!large) continue;
      await mkdir(folder, { recursive: true });
      await writeFile(join(folder, `${character.id}.json`), JSON.stringify({ exam, replies }, null, 2));
    }
  });
}
