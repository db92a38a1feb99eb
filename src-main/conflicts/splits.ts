import type { Character } from '../characters/character';
import { describedFacts, findLore } from '../characters/lore-search';
import { groupBy } from '../contract/group-by';
import { fold } from '../contract/lookup';
import { historyOf, type Query, type Split } from '../contract/queries';
import { digest } from '../store/digest';
import type { UnplacedQuery } from './query-id';

const shares: [Split, number][] = [
  ['train', 0.6],
  ['validation', 0.2],
  ['test', 0.2],
];

export const topicOf = (subject: string): string => digest(subject, 8);

/** Names the lore entry or the profile sentence that a query is about; one about neither is its own topic. */
function subjectFinder(character: Character): (query: UnplacedQuery) => string {
  const sources = [...character.lore.map(({ content }) => content), ...describedFacts(character)];
  const folded = sources.map(fold);
  const holding = new Map<string, string[]>();
  return (query) => {
    const { id, question, evidence } = query;
    if (!evidence) return findLore(character, question, historyOf(query))?.content ?? id;
    const wanted = fold(evidence);
    if (!holding.has(wanted))
      holding.set(
        wanted,
        sources.filter((_, index) => folded[index]!.includes(wanted)),
      );
    const holders = holding.get(wanted)!;
    if (holders.length === 1) return holders[0]!;
    return findLore(character, `${question} ${evidence}`, historyOf(query))?.content ?? holders[0] ?? wanted;
  };
}

/**
 * Gives each new query a topic and a split. A topic that already has a split keeps it; a new one goes where its
 * kinds are furthest below their share, so that even a small set has every kind in every split.
 */
export function placeQueries(character: Character, existing: Query[], added: UnplacedQuery[]): Query[] {
  const subjectOf = subjectFinder(character);
  const withTopics = added.map((query) => ({ ...query, topic: query.topic ?? topicOf(subjectOf(query)) }));
  const groups = groupBy(withTopics, ({ topic }) => topic).map((group) => [group[0]!.topic, group] as const);

  const counts = new Map<string, number>();
  const count = (key: string): number => counts.get(key) ?? 0;
  const tally = (key: string): void => void counts.set(key, count(key) + 1);
  for (const { kind } of [...existing, ...added]) tally(kind);
  for (const { kind, split } of existing) tally(`${kind} ${split}`);
  const known = new Map(existing.map(({ topic, split }) => [topic, split]));

  // Large topics go first, and the small ones even out what they leave.
  const ordered = groups.sort(([a, inA], [b, inB]) => inB.length - inA.length || (a < b ? -1 : 1));
  return ordered.flatMap(([topic, group]) => {
    const fullness = ([split, share]: [Split, number]): number =>
      group.reduce((sum, { kind }) => sum + (count(`${kind} ${split}`) + 0.5) / (share * count(kind)), 0);
    const split = known.get(topic) ?? shares.reduce((best, next) => (fullness(next) < fullness(best) ? next : best))[0];
    for (const { kind } of group) tally(`${kind} ${split}`);
    return group.map((query) => ({ ...query, split }));
  });
}
