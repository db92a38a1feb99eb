import type { Exchange } from '../contract/queries';
import type { Character } from './character';
import { LoreScan } from './lore-activation';
import { isConditional, type LoreEntry } from './lore-entry';
import { phrase, terms } from './words';

interface Index {
  /** The entries that have a term, and its weight: 1 for a term of a single entry, less the more have it. */
  byTerm: Map<string, { places: number[]; weight: number }>;
  /** By their first word. */
  keys: Map<string, { place: number; phrase: string }[]>;
}
const indexes = new WeakMap<Character, Index>();

function buildIndex({ lore, name, description }: Character): Index {
  const index: Index = { byTerm: new Map(), keys: new Map() };
  for (const [place, { content, keys }] of lore.entries()) {
    for (const term of terms([content, ...keys].join(' '))) {
      if (!index.byTerm.has(term)) index.byTerm.set(term, { places: [], weight: 0 });
      index.byTerm.get(term)!.places.push(place);
    }
    for (const key of keys.map(phrase)) {
      const first = key.split(' ')[1];
      if (first && !index.keys.has(first)) index.keys.set(first, []);
      if (first) index.keys.get(first)!.push({ place, phrase: key });
    }
  }
  for (const term of terms(name)) index.byTerm.delete(term);
  // A word that the description has too is as likely to be about that.
  const described = terms(description);
  for (const [term, found] of index.byTerm)
    found.weight = (described.has(term) ? 0.5 : 1) / Math.sqrt(found.places.length);
  return index;
}

const keyWeight = 1.5;
/** More than any single word gives, so that one chance word in small talk brings in nothing. */
const leastScore = 1.4;
const earlierTurnWeight = 0.4;

/** How well a text matches each entry. */
function scoresFor({ byTerm, keys }: Index, count: number, text: string): Float64Array {
  const scores = new Float64Array(count);
  for (const term of terms(text)) {
    const { places = [], weight = 0 } = byTerm.get(term) ?? {};
    for (const place of places) scores[place]! += weight;
  }
  const whole = phrase(text);
  const named = [...new Set(whole.split(' '))]
    .flatMap((word) => keys.get(word) ?? [])
    .filter((key) => whole.includes(key.phrase));
  for (const place of new Set(named.map((key) => key.place))) scores[place]! += keyWeight;
  return scores;
}

/** The lore entry that a message is about, if any. The turn before counts a little, for follow-ups. */
export function findLore(character: Character, message: string, history: Exchange[] = []): LoreEntry | undefined {
  const { lore } = character;
  const index = indexes.get(character) ?? buildIndex(character);
  indexes.set(character, index);
  const before = history.at(-1);
  const now = scoresFor(index, lore.length, message);
  const earlier = before && scoresFor(index, lore.length, `${before.message} ${before.reply}`);
  const scan = new LoreScan(character, history, message);

  let best: LoreEntry | undefined;
  let bestScore = leastScore;
  now.forEach((own, place) => {
    // Capped, so that a message which names a new subject always outweighs the old one.
    const score = own + (earlier ? Math.min(earlierTurnWeight * earlier[place]!, keyWeight) : 0);
    if (score > bestScore && (!isConditional(lore[place]!) || scan.allows(lore[place]!)))
      [best, bestScore] = [lore[place], score];
  });
  return best;
}

export function describedFacts({ description }: Character): string[] {
  return description.split(/(?<=[.!?])\s+|\n+/);
}
