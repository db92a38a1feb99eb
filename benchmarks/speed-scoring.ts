import { join } from 'node:path';
import ky from 'ky';
import pLimit from 'p-limit';
import type { Run } from '../src-main/contract/evaluations';
import { dimensions, levelsOf } from '../src-main/contract/rubric';
import { asking } from '../src-main/evaluation/judge/asking';
import { briefFor, profileOf, type Measure } from '../src-main/evaluation/judge/brief';
import { countCases } from '../src-main/evaluation/judge/exam';
import { readSyllabus } from '../src-main/evaluation/judge/graded-replies';
import { reading } from '../src-main/evaluation/judge/readout';
import { shippedReadouts } from '../src-main/store/readouts';
import { ResultCache } from '../src-main/store/result-cache';
import { Workspace } from '../src-main/store/workspace';
import { LocalAuthor } from '../src-main/writing/local-author';
import { requestFor } from '../src-main/writing/task';
import { Writer } from '../src-main/writing/writer';
import { job, printTable } from './bench-setup';
import { inStudio, medianFrame } from './speed-studio';
import { measure, startLlamaServer, type Workbench } from './speed-workbench';

/** At its best: four slots, one token a grade, and the dimension last, so that the server's cache holds the rest. */
const oneRequestEach =
  (url: string): Measure =>
  (character, cases) =>
    pLimit(4).map(cases, async (one) => {
      for (const dimension of dimensions) {
        const scale = levelsOf(dimension, one.query.kind === 'answerable').map(
          (level, grade) => `${grade} = ${level}.`,
        );
        const messages = [
          { role: 'system', content: profileOf(character) },
          requestFor({ ...briefFor(character, one), [`Grade its ${dimension}`]: scale.join(' ') }),
        ];
        await ky
          .post(`${url}/v1/chat/completions`, {
            json: { messages, max_tokens: 1, temperature: 0 },
            timeout: false,
          })
          .json();
      }
      return undefined;
    });

async function compareJudging(bench: Workbench): Promise<void> {
  const { reader, folder } = bench;
  const cast = (await readSyllabus()).exam.slice(0, 2);
  const time = async (one: Measure): Promise<number> => {
    const started = performance.now();
    for (const { character, cases } of cast) await one(character, cases, () => undefined);
    return (performance.now() - started) / 1000;
  };
  const readout = (await shippedReadouts.all()).find(({ record }) => record.model.name === reader.record.name)!;
  await reader.engine.request('info', undefined);
  const seconds: Record<string, number> = {
    'The built-in judge': await time(
      reading({ ...reader, cache: new ResultCache(join(folder, 'cold')) }, readout, job.signal),
    ),
    'The local model, asked': await time(asking(new Writer(new LocalAuthor('', reader.engine, {})))),
  };
  reader.engine.close();
  const server = await startLlamaServer(bench);
  const peerSeconds = (seconds['llama-server, a request for each reply and dimension'] = await time(
    oneRequestEach(server.url),
  ).finally(() => server.child.kill()));
  printTable(
    `Judging ${countCases(cast)} replies`,
    Object.entries(seconds).map(([judge, taken]) => ({
      judge,
      seconds: taken.toFixed(1),
      'times as fast': (peerSeconds / taken).toFixed(1),
    })),
  );
}

/** A real run, repeated up to this many queries, with the scores spread so that every step of the slider moves some. */
function enlarged(run: Run, count: number): Run {
  const repeat = <Item>(items: Item[], change: (item: Item, at: number) => Item = (item) => item): Item[] =>
    Array.from({ length: count }, (_, at) => change(items[at % items.length]!, at));
  return {
    ...run,
    madeAt: new Date().toISOString(),
    queries: repeat(run.queries, (query, at) => ({ ...query, id: `${at}`, topic: `${at >> 2}` })),
    arms: run.arms.map(({ gate, replies, ...arm }) => ({
      ...arm,
      replies: repeat(replies),
      gate: gate && {
        ...gate,
        checks: repeat(gate.checks, (check, at) => ({ ...check, score: check.score + at / count / 4 })),
      },
    })),
  };
}

export async function timeScoring(bench: Workbench): Promise<void> {
  const { reader, folder, character, offbook } = bench;
  await compareJudging(bench);
  const subject = [character.name, '--model', reader.record.id];
  await measure(offbook('tune', ...subject, '--search-seconds', '0'));
  const rows = [];
  for (const job of ['evaluate, with the exam', 'evaluate again, from the cache']) {
    rows.push({ job, seconds: (await measure(offbook('evaluate', ...subject))).seconds.toFixed(1) });
  }

  const workspace = new Workspace(join(folder, 'workspace'));
  const shelf = workspace.evaluations(
    (await workspace.listCharacters()).find(({ name }) => name === character.name)!.id,
  );
  const run = (await shelf.read((await shelf.list())[0]!.id))!;
  for (const count of [500, 5000]) {
    await shelf.save(enlarged(run, count));
    const seconds = await inStudio(offbook, [], 'Scores', async (page) => {
      await page.getByRole('slider').waitFor();
      const move = `const slider = document.querySelector('[type=range]');
        Reflect.set(HTMLInputElement.prototype, 'value', (slider.valueAsNumber + 7) % 200, slider);
        slider.dispatchEvent(new Event('input', { bubbles: true }));`;
      return medianFrame(page, move);
    });
    if (seconds) rows.push({ job: `Move the slider, ${count} queries`, seconds: seconds.toFixed(4) });
  }
  printTable('Scoring', rows);
}
