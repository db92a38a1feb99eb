/** The list with or without an item. */
export function toggled<Item>(items: Item[], item: Item, on: boolean): Item[] {
  return [...items.filter((other) => other !== item), ...(on ? [item] : [])];
}
