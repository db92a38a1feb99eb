import { groupBy } from '../contract/group-by';

/** The first `limit` when the groups take turns, so that a small sample still has some of each. It keeps their order. */
export function takeEvenly<Item>(items: Item[], groupOf: (item: Item) => string, limit = Infinity): Item[] {
  const ranked = groupBy(items, groupOf).flatMap((group) => group.map((item, turn) => ({ item, turn })));
  const taken = new Set(
    ranked
      .sort((a, b) => a.turn - b.turn)
      .slice(0, limit)
      .map(({ item }) => item),
  );
  return items.filter((item) => taken.has(item));
}
