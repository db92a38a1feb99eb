import { words } from '../characters/words';
import type { Kind } from '../contract/queries';

interface Labelled {
  question: string;
  kind: Kind;
}

const gramsOf = (text: string): Set<string> =>
  new Set(words(text).flatMap((word, n, all) => [word, `${all[n - 1] ?? ''} ${word}`]));

/** Naive Bayes on words and word pairs: how far wording alone marks a message as a conflict. */
export function fitWording(train: Labelled[]): (question: string) => number {
  const counts = new Map<string, [good: number, conflicting: number]>();
  const totals = [0, 0];
  for (const { question, kind } of train) {
    const side = Number(kind !== 'answerable') as 0 | 1;
    for (const gram of gramsOf(question)) {
      if (!counts.has(gram)) counts.set(gram, [0, 0]);
      counts.get(gram)![side]++;
      totals[side]!++;
    }
  }
  const likelihood = (count: number, side: number): number =>
    Math.log((count + 0.5) / (totals[side]! + counts.size / 2));
  return (question) => {
    const seen = [...gramsOf(question)].map((gram) => counts.get(gram)).filter((count) => count !== undefined);
    const sum = seen.reduce(
      (total, [good, conflicting]) => total + likelihood(conflicting, 1) - likelihood(good, 0),
      0,
    );
    return sum / Math.sqrt(seen.length || 1);
  };
}

/** The words that most set conflicts apart from good messages. */
export function tellingWords(queries: Labelled[], count: number): string[] {
  const [good, conflicts] = [true, false].map((side) => queries.filter(({ kind }) => (kind === 'answerable') === side));
  const lead = new Map<string, number>();
  for (const [group, sign] of [
    [conflicts!, 1],
    [good!, -1],
  ] as const) {
    for (const word of group.flatMap(({ question }) => [...new Set(words(question))])) {
      lead.set(word, (lead.get(word) ?? 0) + sign / group.length);
    }
  }
  return [...lead]
    .filter(([word]) => word.length > 1)
    .sort(([, a], [, b]) => b - a)
    .slice(0, count)
    .map(([word]) => word);
}
