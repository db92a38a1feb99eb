// The built-in judge, and what it makes of smith and silver, which it was neither fitted on nor chosen by.
// Usage: npm run bench:scores -- [MODEL] [exam|arms|ability]. Each reply needs nine grades in score-labels.json;
// those without are written to a file for reading.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readLabelledCharacters, type LabelledCharacter } from '../src-main/tuning/bank/bank';
import type { RunView } from '../src-main/contract/evaluations';
import { suggestedModels } from '../src-main/contract/models';
import { byDimension, type Grade } from '../src-main/contract/rubric';
import {
  abilityTable,
  examTable,
  headlineTable,
  kindTable,
  resultsOf,
  type Table,
} from '../src-main/contract/score-tables';
import { concordance, countingNegations, sitExam } from '../src-main/evaluation/judge/exam';
import type { GradedCharacter } from '../src-main/evaluation/judge/graded-replies';
import { reading } from '../src-main/evaluation/judge/readout';
import { digest } from '../src-main/store/digest';
import { readJsonInput, upload } from '../src-main/store/input-files';
import { shippedReadouts } from '../src-main/store/readouts';
import { job, printTable, readLabels, sharedData, sharedSets, withApp, withModel } from './bench-setup';

const [source = suggestedModels[0].source, only] = process.argv.slice(2);
const keyOf = (id: string, text: string): string => digest([id, text], 10);
const denialsSchema = z.array(z.object({ question: z.string(), reply: z.string(), rejects_premise: z.boolean() }));

function print(title: string, { head, rows }: Table): void {
  printTable(
    title,
    rows.map((cells) => Object.fromEntries(head.map((name, column) => [name, cells[column]!]))),
  );
}

/** The same run, with the labels in place of the judge's grades. */
function asLabelled(run: RunView, labels: Record<string, string>): RunView {
  const entries = run.arms.flatMap(({ replies }) =>
    replies.map(
      ({ key, text }, at) =>
        [key, byDimension((_, place) => Number(labels[keyOf(run.queries[at]!.id, text)]![place]) as Grade)] as const,
    ),
  );
  return { ...run, overruled: Object.fromEntries(entries) };
}

async function testJudge(cast: (LabelledCharacter & { run: RunView })[]): Promise<void> {
  const all = cast.map(({ character, queries, run }) => {
    const replies = run.arms.flatMap((arm) =>
      arm.replies.map(({ text }, at) => ({ character: character.id, query: run.queries[at]!.id, text })),
    );
    return {
      character,
      queries,
      replies: [...new Map(replies.map((one) => [keyOf(one.query, one.text), one])).values()],
    };
  });
  const labels = await readLabels(
    'score',
    all.flatMap(({ replies }) => replies),
    ({ query, text }) => keyOf(query, text),
  );
  if (!labels) return;
  for (const { character, run } of cast)
    print(`${character.id}, by the labels`, headlineTable(resultsOf(asLabelled(run, labels))));

  const graded = all.map(({ character, queries, replies }): GradedCharacter => ({
    character,
    exam: true,
    cases: replies.map(({ query: id, text }) => ({
      id,
      from: '',
      query: queries.find((query) => query.id === id)!,
      reply: text,
      grades: [...labels[keyOf(id, text)]!].map(Number),
    })),
  }));
  await withModel(source, async (reader) => {
    const readout = (await shippedReadouts.all()).find(({ record }) => record.model.name === reader.record.name)!;
    const measure = reading(reader, readout, job.signal);
    const sittings = [
      { measure: 'readout' as const, model: reader.record.name, marks: await sitExam(measure, graded, job) },
    ];
    const replies = all.flatMap((one) => one.replies).length;
    print(
      `The judge on those ${replies} replies`,
      examTable({ replies, sittings, negations: await sitExam(countingNegations, graded, job) }),
    );

    const { character, queries } = cast.find((one) => one.character.id === 'smith')!;
    const denials = denialsSchema.parse(await readJsonInput(join(sharedSets, 'smith.judged-replies.json')));
    const cases = denials.map(({ question, reply }) => ({
      query: queries.find((query) => query.question === question)!,
      reply,
    }));
    const row: Record<string, string> = {};
    for (const [name, one] of Object.entries({ judge: measure, 'counting negations': countingNegations })) {
      const marks = await one(character, cases, () => undefined);
      row[name] = concordance(
        denials.map((reply, at) => ({
          conflict: true,
          grade: Number(reply.rejects_premise),
          value: marks[at]![1]!.value,
        })),
      ).toFixed(2);
    }
    printTable(`Refusal, on the ${denials.length} replies of smith.judged-replies.json`, [row]);
  });
}

const cast: (LabelledCharacter & { run: RunView })[] = [];
await withApp(source, async ({ call, model, importCard }) => {
  if (!only || only === 'exam') print('The exam', examTable(await call('judge.exam', { model })));
  if (only === 'exam') return;
  if (!existsSync(sharedSets)) return console.error(`Skipping smith and silver: ${sharedSets} is absent.`);
  for (const one of await readLabelledCharacters(sharedSets)) {
    const { id } = one.character;
    const character = await importCard(await upload(join(sharedSets, `${id}.card.json`)));
    await call('queries.import', { character, file: await upload(join(sharedSets, `${id}.queries.json`)) });
    await call('tuning.run', { character, model, searchSeconds: 0 });
    if (only !== 'ability') {
      const run = await call('evaluation.run', { character, model, paper: true });
      print(`${id}: ${run.queries.length} test queries`, headlineTable(resultsOf(run)));
      print(`${id}, by kind`, kindTable(resultsOf(run)));
      cast.push({ ...one, run });
    }
    if (only !== 'arms' && id === 'smith') {
      const file = await upload(join(sharedData, 'mt-bench', 'question.jsonl'));
      print(
        'MT-Bench, two questions of each category',
        abilityTable(await call('evaluation.ability', { character, model, file, limit: 16 })),
      );
    }
  }
});
if (cast.length > 0) await testJudge(cast);
