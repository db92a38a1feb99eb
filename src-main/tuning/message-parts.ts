import { words } from '../characters/words';

/** In words. From about this length on, one false clause is lost in the mean over a message. */
const longMessage = 22;
const longestPart = 24;
/** A run-on sentence is cut with this much overlap, so that the cut cannot hide a claim. */
const overlap = 3;
/** Each part is another chance of a false alarm. */
const mostParts = 8;

/** What the full gate reads, one by one, each with the lore that it is about: a long message's sentences. */
export function partsOf(message: string): string[] {
  if (words(message).length < longMessage) return [message];
  const parts: string[] = [];
  for (const sentence of message.split(/(?<=[.!?…]["”*)]{0,3}|\w\*)\s+|\n+|(?<=[。！？])/)) {
    const all = sentence.split(/\s+/);
    const size = all.length / Math.ceil(all.length / longestPart);
    for (let n = 0; n * size < all.length - 0.5; n++) {
      const part = all
        .slice(Math.max(0, Math.floor(n * size) - overlap), Math.ceil((n + 1) * size) + overlap)
        .join(' ');
      const last = parts.at(-1);
      // A few words by themselves say too little to judge.
      if (last !== undefined && (words(last).length < 6 || words(part).length < 5))
        parts[parts.length - 1] = `${last} ${part}`.trim();
      else parts.push(part);
    }
  }
  const step = Math.ceil(parts.length / mostParts);
  return Array.from({ length: Math.ceil(parts.length / step) }, (_, n) =>
    parts.slice(n * step, (n + 1) * step).join(' '),
  );
}
