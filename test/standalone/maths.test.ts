import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { kinds } from '../../src-main/contract/queries';
import { falseAlarmsAt, shareInterval, tally, thresholdFor } from '../../src-main/contract/thresholds';
import { pairRotaryRows } from '../../src-main/models/convert/llama-tensors';
import { calibrate, goodScoreQuantiles } from '../../src-main/tuning/calibration';
import { oneHot, probeOutputs, scoreOutputs } from '../../src-main/tuning/gate';
import { pickLayers } from '../../src-main/tuning/layers';
import { auroc, rank } from '../../src-main/tuning/maths/ranking';
import { Ridge } from '../../src-main/tuning/maths/ridge';
import { dot } from '../../src-main/tuning/maths/vectors';
import { maskedDirection } from '../../src-main/tuning/paper-method';
import { fitBankProbe } from '../../src-main/tuning/bank/bank-probe';
import { refineProbe } from '../../src-main/tuning/refine';
import { randomFloats } from '../support/random';

const seeds = fc.integer({ min: 1, max: 2 ** 30 });
const good = (score) => ({ kind: 'answerable', score });
const conflict = (score) => ({ kind: 'fact', score });
const sum = (values) => values.reduce((a, b) => a + b, 0);

describe('ranking', () => {
  it('AUROC is the share of pairs ranked rightly', () => {
    const scores = fc.array(fc.integer({ min: 0, max: 6 }), { minLength: 1 });
    fc.assert(
      fc.property(scores, scores, (high, low) => {
        const wins = sum(high.flatMap((a) => low.map((b) => (Math.sign(a - b) + 1) / 2)));
        expect(auroc([...high.map(conflict), ...low.map(good)])).toBeCloseTo(wins / high.length / low.length);
      }),
    );
  });

  it('an interval does not narrow when near-twins are added', () => {
    const scores = [...randomFloats(1)(60, 1)].map((value, n) => ({
      ...(n % 2 ? conflict(value + 0.5) : good(value)),
      topic: String(n),
    }));
    const { auroc: middle, interval } = rank(scores);
    expect(interval[0]).toBeLessThan(middle);
    expect(interval[1]).toBeGreaterThan(middle);
    expect(rank([...scores, ...scores]).interval).toEqual(interval);
  });

  it('a perfect ranking of a few queries is not reported as certain', () => {
    expect(
      rank([good(0), good(1), conflict(2), conflict(3)].map((one, n) => ({ ...one, topic: `${n}` }))).interval[0],
    ).toBeLessThan(0.6);
  });

  it("Wilson's interval has its textbook values", () => {
    expect(shareInterval({ fired: 0, total: 10 })[1]).toBeCloseTo(0.2775, 3);
    expect(shareInterval({ fired: 5, total: 10 })[0]).toBeCloseTo(0.2366, 3);
  });
});

describe('thresholds', () => {
  it('a rate and its threshold convert into each other', () => {
    const quantiles = fc
      .uniqueArray(fc.integer({ min: -99, max: 99 }), { minLength: 2 })
      .map((list) => list.sort((a, b) => a - b));
    fc.assert(
      fc.property(quantiles, fc.double({ min: 0, max: 1, noNaN: true }), (scores, rate) => {
        expect(falseAlarmsAt(scores, thresholdFor(scores, rate))).toBeCloseTo(rate, 6);
      }),
    );
  });

  it('a threshold set on 40 good messages keeps its rate on new ones', () => {
    const random = randomFloats(9);
    const rates = Array.from({ length: 400 }, () => {
      const threshold = thresholdFor(goodScoreQuantiles([...random(40, 1)].map(good)), 0.05);
      return tally([...random(100, 1)].map(good), threshold).good.fired / 100;
    });
    expect(sum(rates) / rates.length).toBeCloseTo(0.05, 2);
  });

  it('the test split has no say in the threshold', () => {
    const queries = [...randomFloats(2)(30, 1)].map((score, n) => ({
      ...good(score),
      question: '',
      topic: `${n}`,
      split: n < 20 ? 'train' : 'test',
    }));
    const shifted = queries.map((query) => (query.split === 'test' ? { ...query, score: 99 } : query));
    expect(calibrate(shifted).goodScores).toEqual(calibrate(queries).goodScores);
  });
});

describe('ridge', () => {
  it('gives weights on raw features that predict as the dual does, and that fit the train rows', () =>
    fc.assert(
      fc.asyncProperty(seeds, async (seed) => {
        const random = randomFloats(seed);
        const features = Array.from({ length: 12 }, () =>
          random(41, 1).map((value, i) => (i === 0 ? 5 : value * i + i)),
        );
        const targets = features.map(() => [...random(1, 1)]);
        const ridge = await Ridge.prepare(features);
        const [train, all] = [[0, 1, 2, 3, 4, 5, 6, 7], [...features.keys()]];
        const { weights, biases } = ridge.fit(train, targets, 1e-5);
        for (const [row, [predicted]] of ridge.predict(train, all, targets, 1e-5).entries()) {
          expect(dot(weights, features[row]) + biases[0]).toBeCloseTo(predicted, 3);
          if (row < 8) expect(predicted).toBeCloseTo(targets[row][0], 2);
        }
      }),
      { numRuns: 20 },
    ));
});

it("fits the bank's probe on short messages alone, whatever the long ones are like", async () => {
  const random = randomFloats(1);
  const example = (n, parts, offset) => ({
    query: { kind: kinds[n % 5] },
    parts: Array.from({ length: parts }, () => ({ states: random(20, 1).map((value) => value + offset) })),
  });
  const bank = ['a', 'b'].map((genre) => ({ genre, examples: Array.from({ length: 15 }, (_, n) => example(n, 1, 0)) }));
  const withLong = bank.map(({ genre, examples }) => ({ genre, examples: [example(0, 3, 9), ...examples] }));
  expect((await fitBankProbe(withLong)).probe).toEqual((await fitBankProbe(bank)).probe);
});

describe("refining the bank's probe", () => {
  const examplesWith = (seed, signal) => {
    const random = randomFloats(seed);
    return Array.from({ length: 90 }, (_, n) => {
      const kind = n % 2 ? 'answerable' : 'fact';
      const features = random(30, 1).map((value, i) => value + (kind === 'fact' && i < 5 ? signal : 0));
      return {
        features,
        parts: [{ states: features }],
        query: { kind, topic: n.toString(16), split: ['train', 'train', 'train', 'validation', 'test'][n % 5] },
      };
    });
  };
  const bankFor = (seed) => ({ weights: randomFloats(seed + 1)(30 * kinds.length, 0.05), biases: oneHot('fact') });
  const on = (split, probe, examples) =>
    auroc(
      examples
        .filter(({ query }) => query.split === split)
        .map(({ query, features }) => ({ ...scoreOutputs(probeOutputs(probe, features)), kind: query.kind })),
    );

  it('never makes it worse on validation', () =>
    fc.assert(
      fc.asyncProperty(seeds, fc.constantFrom(0, 0.2), async (seed, signal) => {
        const [examples, bank] = [examplesWith(seed, signal), bankFor(seed)];
        expect(on('validation', (await refineProbe(bank, examples)).probe, examples)).toBeGreaterThanOrEqual(
          on('validation', bank, examples),
        );
      }),
      { numRuns: 30 },
    ));

  it("learns what the bank did not know, and without the test split's labels", async () => {
    const [examples, bank] = [examplesWith(4, 1), bankFor(4)];
    const { probe } = await refineProbe(bank, examples);
    expect(on('test', probe, examples)).toBeGreaterThan(on('test', bank, examples) + 0.1);
    const relabelled = examples.map((one) =>
      one.query.split === 'test' ? { ...one, query: { ...one.query, kind: 'absent' } } : one,
    );
    expect((await refineProbe(bank, relabelled)).probe).toEqual(probe);
  });
});

it("the paper's direction is the mean difference over all pairs, without its noisier half", () => {
  fc.assert(
    fc.property(seeds, (seed) => {
      const random = randomFloats(seed);
      const [conflicting, answerable] = [5, 7].map((count) => Array.from({ length: count }, () => random(8, 1)));
      const components = [...Array(8).keys()].map((i) => {
        const differences = conflicting.flatMap((a) => answerable.map((b) => a[i] - b[i]));
        const centre = sum(differences) / differences.length;
        return { centre, spread: sum(differences.map((value) => (value - centre) ** 2)) };
      });
      const median = components.map(({ spread }) => spread).sort((a, b) => a - b)[4];
      const direction = maskedDirection(conflicting, answerable);
      components.forEach(({ centre, spread }, i) => expect(direction[i]).toBeCloseTo(spread < median ? centre : 0, 5));
    }),
  );
});

it('picks layers out of every span', () => {
  expect([...pickLayers(Float32Array.from([1, 2, 3, 4, 5, 6]), [7, 8, 9], [9, 7], 1)]).toEqual([3, 1, 6, 4]);
});

it('pairs rotary rows within each head', () => {
  expect([...pairRotaryRows(Buffer.from([0, 1, 2, 3, 4, 5, 6, 7]), 8, 4)]).toEqual([0, 2, 1, 3, 4, 6, 5, 7]);
});
