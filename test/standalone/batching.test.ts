import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Scheduler } from '../../src-main/engine/child/scheduler';
import { findLayoutMismatch } from '../../src-main/engine/child/structs';
import { layOut, planWaves } from '../../src-main/engine/child/waves';

const prompts = fc.array(fc.array(fc.integer({ min: 0, max: 2 }), { maxLength: 300, size: 'max' }), {
  minLength: 1,
  maxLength: 12,
});

it('gives every prompt exactly its own tokens, in order, within the cells planned', () => {
  fc.assert(
    fc.property(prompts, fc.boolean(), (tails, recurrent) => {
      const lists = tails.map((tail) => [9, 9, ...tail]);
      const waves = planWaves(lists, 2, !recurrent, { prompts: 5, cells: 500, replyCells: 0 });
      expect(waves.flatMap(({ indexes }) => indexes).sort((a, b) => a - b)).toEqual([...lists.keys()]);
      for (const { indexes, cells } of waves) {
        const batches = layOut(
          indexes.map((sequence) => ({ sequence, tokens: lists[sequence] })),
          2,
          recurrent,
        );
        expect(batches.flat()).toHaveLength(cells);
        expect(batches.every((rows) => rows.length > 0 && rows.length <= 256)).toBe(true);
        for (const index of indexes) {
          const own = batches.flat().filter(({ sequences }) => sequences.includes(index));
          expect(own.map(({ token, position }) => [position, token])).toEqual([...lists[index].entries()].slice(2));
        }
      }
    }),
    { numRuns: 40 },
  );
});

it('runs the most urgent task that is not blocked', async () => {
  const scheduler = new Scheduler();
  const order = [];
  function* task(name, steps, waitsFor) {
    while (waitsFor && !order.includes(waitsFor)) yield 'blocked';
    for (let step = 0; step < steps; step++) yield void order.push(name);
  }
  await Promise.all([
    scheduler.run(1, 'idle', task('idle', 1)),
    scheduler.run(2, 'job', task('job', 2)),
    scheduler.run(3, 'turn', task('turn', 2, 'job')),
  ]);
  expect(order).toEqual(['job', 'turn', 'turn', 'job', 'idle']);
});

it("names a struct field that does not hold llama.cpp's known default", () => {
  expect(findLayoutMismatch({ model: { n_gpu_layers: -1, split_mode: 0 }, context: {}, quantise: {} })).toBe(
    'model.split_mode',
  );
});

it('decodes turns together only where they are steered alike, and tells each its rows', async () => {
  const scheduler = new Scheduler();
  const batches = [];
  function* reply(name, by) {
    const steering = by && { layers: [1], vectors: Float32Array.of(by) };
    yield 'asking';
    for (let token = 0; token < 30; token++) {
      const firstRow = yield { rows: [name], steering, decode: (rows) => batches.push(rows) };
      expect(batches.at(-1)[firstRow]).toBe(name);
    }
  }
  const replies = [
    ['a', 0],
    ['b', 1],
    ['c', 0],
    ['d', 1],
    ['e', 2],
  ];
  await Promise.all([
    ...replies.map(([name, by], id) => scheduler.run(id, 'turn', reply(name, by))),
    scheduler.run(9, 'job', reply('job', 0)),
  ]);
  const kinds = new Set(batches.map((rows) => rows.toSorted().join('')));
  expect([...kinds].filter((kind) => kind.length > 1).sort()).toEqual(['ac', 'bd', 'job']);
  expect(batches.length).toBeLessThan(4 * 30 + 20);
});

it('lets no later work take the room that earlier work waits for', async () => {
  const scheduler = new Scheduler();
  const order = [];
  let used = 0;
  function* work(name, size) {
    yield 'asking';
    while (used + size > 2) yield 'blocked';
    order.push(name);
    used += size;
    for (let token = 0; token < 9; token++) yield { rows: [], decode: () => undefined };
    used -= size;
  }
  await Promise.all(
    [work('first', 1), work('large', 2), work('small', 1)].map((steps, id) => scheduler.run(id, 'turn', steps)),
  );
  expect(order).toEqual(['first', 'large', 'small']);
});
