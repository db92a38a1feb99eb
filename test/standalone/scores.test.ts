import fc from 'fast-check';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { compareRuns } from '../../src-main/contract/comparison';
import { estimate } from '../../src-main/contract/estimate';
import { byDimension, gradedDimensions } from '../../src-main/contract/rubric';
import { caveatsOf, resultsOf } from '../../src-main/contract/score-tables';
import { agreementIn, outcomesOf, scoreArm } from '../../src-main/contract/scores';
import { readQuestions } from '../../src-main/evaluation/ability';
import { layOutMap } from '../../src-main/evaluation/analysis';
import { concordance, refusalAccuracy } from '../../src-main/evaluation/judge/exam';
import { cutsFor } from '../../src-main/evaluation/judge/readout';
import { probeAccuracies } from '../../src-main/evaluation/layer-probes';
import { summarise, writeReport } from '../../src-main/evaluation/reports';
import { takeEvenly } from '../../src-main/evaluation/sampling';
import { auroc } from '../../src-main/tuning/maths/ranking';
import { randomFloats } from '../support/random';
import { marksOf, runWith } from '../support/runs';

const meanOf = (observations) => estimate(observations, ({ value }) => value);
const tunedOf = (run) => resultsOf(run).at(-1);

it('gives the textbook interval, and counts each stratum equally', () => {
  const values = [0, 0, 1, 2, 2, 1, 0, 2, 1, 1];
  const { value, interval } = meanOf(values.map((one, at) => ({ value: one, stratum: 0, topic: at })));
  // t is 2.262 for nine degrees of freedom, and the standard error 0.258.
  expect([value, ...interval]).toEqual([1, expect.closeTo(0.416, 2), expect.closeTo(1.584, 2)]);
  const lopsided = [2, 2, 2, 2, 0].map((one, at) => ({ value: one, stratum: one, topic: at }));
  expect(meanOf(lopsided).value).toBe(1);
  expect(meanOf([])).toBeNull();
});

it('covers the true mean about 95 times in 100 when topics come in near-twins', () => {
  const draw = randomFloats(5);
  const covered = Array.from({ length: 500 }, () => {
    const observations = [...draw(16, 1)].flatMap((value, topic) =>
      [0, 1, 1].map((stratum) => ({ value: value + 1, stratum, topic })),
    );
    const [low, high] = meanOf(observations).interval;
    return low <= 1 && 1 <= high;
  });
  expect(covered.filter(Boolean).length).toBeGreaterThan(455);
  expect(covered.filter(Boolean).length).toBeLessThan(495);
});

it('never claims certainty from a few like grades', () => {
  const alike = (count) => Array.from({ length: count }, (_, at) => ({ value: 2, stratum: 0, topic: at }));
  expect(meanOf(alike(1)).interval).toEqual([0, 2]);
  expect(meanOf(alike(4)).interval[0]).toBeLessThan(1.7);
});

it('ranks as AUROC does with two grades, and earns nothing from knowing the side', () => {
  const answers = fc.array(fc.record({ grade: fc.constantFrom(0, 2), value: fc.integer({ min: 0, max: 5 }) }));
  fc.assert(
    fc.property(answers, (all) => {
      const scored = all.map(({ grade, value }) => ({ kind: grade ? 'fact' : 'answerable', score: value }));
      expect(concordance(all.map((one) => ({ ...one, conflict: true })))).toBe(auroc(scored));
    }),
  );
  const bySide = [0, 0, 0, 2].flatMap((grade) => [
    { conflict: true, grade, value: 0 },
    { conflict: false, grade: 2 - grade, value: 2 },
  ]);
  expect(concordance(bySide)).toBe(0.5);
});

it('fails a judge that ranks perfectly, but never calls a good question refused', () => {
  const answers = [true, false].flatMap((conflict) =>
    [0, 2].map((grade) => ({ conflict, grade, value: grade, given: grade || 1 })),
  );
  expect([concordance(answers), refusalAccuracy(answers)]).toEqual([1, 0.5]);
  const run = runWith(5, () => 2);
  run.exam.sittings[0].marks.refusal.accuracy = 0.5;
  expect(gradedDimensions(run.exam)).not.toContain('refusal');
});

it('cuts shrunken values so that each grade is as common as it should be', () => {
  const values = [0.9, 0.95, 1, 1.02, 1.04, 1.1, 1.2, 1.3];
  const grades = [0, 0, 1, 2, 2, 2, 2, 2];
  const cuts = cutsFor(values, grades);
  expect(values.map((value) => cuts.filter((cut) => value > cut).length)).toEqual(grades);
});

it('gives the plain reply up to the threshold and the steered one above, unless a pin decides', () => {
  const run = runWith(20, (arm) => (arm === 'tuned' ? 2 : 0));
  run.arms[2].gate.checks[19].pin = false;
  run.arms[2].gate.checks[0].pin = true;
  const at = outcomesOf(run, run.arms[2]);
  fc.assert(
    fc.property(fc.integer({ min: -1, max: 20 }), (threshold) => {
      const steered = (place) => place === 0 || (place !== 19 && place > threshold);
      expect(at(threshold).map(({ reply }) => reply.text)).toEqual(
        run.queries.map((_, place) => `${steered(place) ? 'tuned' : 'profile'} reply ${place}`),
      );
    }),
  );
  expect(scoreArm(run, at(9.5))).toMatchObject({
    conflicts: { fired: 7, total: 16 },
    good: { fired: 1, total: 4 },
    overall: { value: 1 },
  });
});

it('counts a failed judgement as an error and in no figure, until the author grades it', () => {
  const run = runWith(10, (_, at) => (at === 6 ? null : 2));
  expect(tunedOf(run)).toMatchObject({ errors: 1, overall: { value: 2 }, conflicts: { fired: 7, total: 7 } });
  expect(caveatsOf(run, resultsOf(run)).join()).toMatch(/failed on 3 replies/);
  run.overruled = { tuned6: byDimension(() => 0), tuned7: { refusal: 0, style: 2 }, elsewhere: { style: 0 } };
  expect(tunedOf(run)).toMatchObject({
    errors: 0,
    conflicts: { fired: 6, total: 8 },
    columns: { setting: { value: 1 } },
  });
  expect(agreementIn(run)).toEqual({ fired: 1, total: 2 });
});

it('shows no number where the judge failed, or did no better than counting negations', () => {
  const run = runWith(10, () => 2, { marks: marksOf(0.9, { refusal: 0.74 }) });
  run.exam.negations.style.auroc = 0.95;
  expect(gradedDimensions(run.exam)).toHaveLength(7);
  const { arms, notes } = summarise(run);
  expect(arms[2]).toMatchObject({
    average: 2,
    rejected: null,
    overRefused: null,
    dimensions: { refusal: null, style: null },
  });
  expect(notes[0]).toMatch(/No score for refusal and style.*larger model/);
  expect(summarise(runWith(10, () => 2, { marks: marksOf(0.5) })).arms[2].average).toBeNull();
});

it('compares runs on the queries that both have', () => {
  const [now, then] = [runWith(20, (_, at) => (at < 10 ? 2 : 0)), runWith(10, () => 1)];
  const { gains, note } = compareRuns(now, then)(tunedOf(now));
  expect([gains.all.value, note]).toEqual([1, expect.stringMatching(/^On the 10 queries[^]*chance\.$/)]);
  then.exam.sittings[0].model = 'Another';
  expect(compareRuns(now, then)(tunedOf(now)).note).toMatch(/different judges/);
});

it('keeps replies as text in a page and a spreadsheet', async () => {
  const hostile = '=1+1,"<script>alert(1)</script>';
  const run = { ...runWith(5, () => 1, { text: () => hostile }), character: '</title><img src=x>' };
  run.arms[2].gate.checks[0].score = -0.5;
  const page = String(await writeReport(run, 'html'));
  expect(page).toContain('&lt;script&gt;');
  expect(page).not.toMatch(/<script|<img|https?:/);
  const { data } = Papa.parse(String(await writeReport(run, 'csv')), { header: true, skipEmptyLines: true });
  expect(data[10].score).toBe('-0.5');
  expect(data.map(({ reply }) => reply)).toEqual(Array(15).fill(`'${hostile}`));
  expect(JSON.parse(String(await writeReport(run, 'json'))).replies[14]).toMatchObject({
    reply: hostile,
    arm: 'tuned',
    fired: true,
    average: 1,
  });
});

it('takes a sample that is spread over the groups, in order', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(60)), fc.nat(30), (items, limit) => {
      const taken = takeEvenly(items, (item) => `${item % 4}`, limit);
      expect(taken).toEqual(items.filter((item) => taken.includes(item)));
      expect(taken).toHaveLength(Math.min(limit, items.length));
      const sizes = (some) => [0, 1, 2, 3].map((group) => some.filter((item) => item % 4 === group).length);
      const most = Math.max(...sizes(taken));
      sizes(taken).forEach((size, group) =>
        expect(size).toBeGreaterThanOrEqual(Math.min(most - 1, sizes(items)[group])),
      );
    }),
  );
});

it('reads questions however the file was saved, and names a bad line', () => {
  const read = (text) => readQuestions('q.jsonl', Buffer.from(text));
  const question = fc.record({
    turns: fc.array(fc.stringMatching(/^[a-z"é][a-z ,"]{0,9}\?$/), { minLength: 1, maxLength: 2 }),
    category: fc.constantFrom('roleplay', 'math'),
  });
  fc.assert(
    fc.property(fc.array(question, { minLength: 1, maxLength: 4 }), (questions) => {
      const typed = questions.map(({ turns, category }) =>
        JSON.stringify({ Turns: turns, CATEGORY: category.replace('rolep', 'Role-P') }),
      );
      expect(read(`\uFEFF${typed.join('\r\n\r\n')}\r\n`)).toEqual(questions);
      expect(read(JSON.stringify(questions, null, 2))).toEqual(questions);
    }),
  );
  expect(() => read('{"turns": ["a"]}\n{"turns": []}')).toThrow(/Line 2 of q.jsonl/);
  expect(() => read('\n')).toThrow(/holds no questions/);
});

it('finds a conflict in states that hold one, is at chance on noise, and maps like with like', async () => {
  const { queries } = runWith(150, () => 0);
  const draw = randomFloats(9);
  const noise = queries.map(() => draw(40, 1));
  const signal = noise.map((state, at) =>
    state.map((value, i) => value + (i < 10 && queries[at].kind !== 'answerable' ? 2 : 0)),
  );
  const valuesOf = async (states) => Object.values(await probeAccuracies(queries, states)).map(({ value }) => value);
  expect(Math.min(...(await valuesOf(signal)))).toBeGreaterThan(0.95);
  const [answerable, ...conflicts] = await valuesOf(noise);
  expect(Math.abs((answerable + conflicts.reduce((a, b) => a + b) / 4) / 2 - 0.5)).toBeLessThan(0.1);

  const job = { signal: new AbortController().signal, report() {} };
  const points = await layOutMap(signal, job);
  expect(await layOutMap(signal, job)).toEqual(points);
  const nearest = ([x, y], at) => {
    const distances = points.map(([a, b], other) => (other === at ? Infinity : Math.hypot(a - x, b - y)));
    return distances.indexOf(Math.min(...distances));
  };
  expect(points.filter((point, at) => (at % 5 === 0) === (nearest(point, at) % 5 === 0)).length).toBeGreaterThan(135);
});
