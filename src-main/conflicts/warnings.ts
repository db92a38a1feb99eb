import { conflictKinds, kinds, type Query } from '../contract/queries';
import { foldOf } from '../tuning/calibration';
import { auroc } from '../tuning/maths/ranking';
import { fitWording, tellingWords } from './wording';

/** Fewer leave the threshold, or a kind's test split, resting on a handful. */
const fewest = { answerable: 30, conflict: 10 };
/** AUROCs above which a gate could do well on the set by a cue that real players will not give. */
const giveaway = { length: 0.8, wording: 0.9 };
/** Ids are digests, so the first of each kind are a fair sample. */
const sampled = 300;

function wordingAuroc(queries: Query[]): number {
  const folds = [...new Set(queries.map(foldOf))];
  return auroc(
    folds.flatMap((fold) => {
      const score = fitWording(queries.filter((query) => foldOf(query) !== fold));
      return queries
        .filter((query) => foldOf(query) === fold)
        .map(({ kind, question }) => ({ kind, score: score(question) }));
    }),
  );
}

export function findWarnings(queries: Query[]): string[] {
  const of = (kind: Query['kind']): Query[] => queries.filter((query) => query.kind === kind);
  const thin = kinds.flatMap((kind) => {
    const [{ length }, least] = [of(kind), fewest[kind === 'answerable' ? kind : 'conflict']];
    return length < least
      ? `The ${kind} kind is thin: it has ${length || 'no'} ${length === 1 ? 'query' : 'queries'}, and needs about ${least}.`
      : [];
  });
  const good = of('answerable').slice(0, sampled);
  const cues = conflictKinds.flatMap((kind) => {
    const conflicts = of(kind).slice(0, sampled);
    if (Math.min(conflicts.length, good.length) < fewest.conflict) return [];
    const both = [...good, ...conflicts];
    const byLength = auroc(both.map((query) => ({ kind: query.kind, score: query.question.length })));
    const [these, others] = byLength > 0.5 ? ['longer', 'shorter'] : ['shorter', 'longer'];
    const telling = (): string =>
      tellingWords(both, 3)
        .map((word) => `“${word}”`)
        .join(', ');
    return [
      Math.max(byLength, 1 - byLength) > giveaway.length &&
        `Length gives the ${kind} kind away: its queries are ${these} than answerable ones. Add some ${others} ones.`,
      wordingAuroc(both) > giveaway.wording &&
        `Wording gives the ${kind} kind away (${telling()}). Add answerable queries with those words, or vary these.`,
    ].filter((warning) => warning !== false);
  });
  return [...thin, ...cues];
}
