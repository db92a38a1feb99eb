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
