import { kinds } from '../../src-main/contract/queries';
import { byDimension } from '../../src-main/contract/rubric';

export const marksOf = (auroc, others = {}) =>
  byDimension((name) => ({ auroc: others[name] ?? auroc, interval: [0, 1] }));

/** A run whose grades are given: `grade(arm, place)` is all nine of a reply's, or null for a failed judgement. */
export function runWith(count, grade, { marks = marksOf(0.9), text = (arm, at) => `${arm} reply ${at}` } = {}) {
  const queries = Array.from({ length: count }, (_, at) => ({
    id: `q${at}`,
    kind: kinds[at % kinds.length],
    question: `Question ${at}?`,
    response: '',
    topic: `t${at >> 1}`,
  }));
  const arm = (name) => ({
    name,
    title: name,
    profile: 'A profile.',
    replies: queries.map((_, at) => {
      const given = grade(name, at);
      return {
        key: `${name}${at}`,
        text: text(name, at),
        turn: [],
        grades: given === null ? null : byDimension(() => given),
      };
    }),
  });
  const checks = queries.map((_, at) => ({ score: at, kind: 'fact', pin: null }));
  return {
    id: 'made',
    madeAt: '2026-01-01T00:00:00.000Z',
    character: 'Gil',
    model: { id: 'm', name: 'A model', hash: 'h' },
    tuning: 't',
    inputs: '',
    seed: 1,
    exam: { replies: 100, negations: marksOf(0.6), sittings: [{ measure: 'readout', model: 'A model', marks }] },
    notes: [],
    queries,
    arms: [arm('profile'), arm('prompting'), { ...arm('tuned'), gate: { threshold: count / 2 - 0.5, checks } }],
    stale: false,
    overruled: {},
  };
}
