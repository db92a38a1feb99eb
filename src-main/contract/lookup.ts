import { OffbookError } from './errors';

/** Text without what a keyboard or a word processor varies: letter case, spacing and the shape of quotes and dashes. */
export function fold(text: string): string {
  return text
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[–—]/g, '-');
}

/** Finds a character or a model by its id, or by a name that only it has. */
export function findByIdOrName<Item extends { id: string; name: string }>(
  items: Item[],
  reference: string,
  noun: 'character' | 'deleted character' | 'model' | 'role',
  /** Where the names can be seen. */
  list = noun === 'deleted character' ? 'offbook character list --deleted' : `offbook ${noun} list`,
): Item {
  const byId = items.find(({ id }) => id === reference);
  const [first, ...others] = byId ? [byId] : items.filter(({ name }) => fold(name) === fold(reference));
  if (!first) {
    throw new OffbookError('missing', `There is no ${noun} "${reference}". See "${list}" for the names.`);
  }
  if (others.length > 0) {
    const ids = [first, ...others].map(({ id }) => id).join(', ');
    throw new OffbookError('input', `More than one ${noun} is called "${reference}". Use an id: ${ids}.`);
  }
  return first;
}
