import type { Place } from '../contract/cards';
import type { Excerpt } from '../contract/character-calls';
import type { SourceShelf } from '../store/source-shelf';

/** Characters shown on either side. */
const reach = 320;

export function excerptOf(title: string, whole: string, start: number, end: number): Excerpt {
  const before = whole.slice(Math.max(0, start - reach), start);
  const after = whole.slice(end, end + reach);
  return {
    title,
    before: start > reach ? before.replace(/^\S*/, '…') : before,
    text: whole.slice(start, end),
    after: end + reach < whole.length ? `${after.slice(0, after.lastIndexOf(' ') + 1)}…` : after,
  };
}

export async function excerptAt(sources: SourceShelf, { source: id, start, end }: Place): Promise<Excerpt | null> {
  const source = await sources.find(id);
  return source ? excerptOf(source.title, source.text, start, end) : null;
}
