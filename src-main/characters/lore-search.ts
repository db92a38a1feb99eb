import type { Exchange } from '../contract/queries';
import type { Character } from './character';
import { LoreScan } from './lore-activation';
import { isConditional, type LoreEntry } from './lore-entry';
import { phrase, terms } from './words';

interface Index {
  entries: { entry: LoreEntry; phrases: string[]; terms: Set<string> }[];
  /** 1 for a term of a single entry, less the more entries have it. */
  weights: Map<string, number>;
}
const indexes = new WeakMap<Character, Index>();

function buildIndex(character: Character): Index {
  const entries = character.lore.map((entry) => ({
    entry,
    phrases: entry.keys.map(phrase).filter((key) => key.trim()),
    terms: terms([entry.content, ...entry.keys].join(' ')),
  }));
  const counts = new Map<string, number>();
  for (const entry of entries) for (const term of entry.terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  for (const term of terms(character.name)) counts.delete(term);
  // A word that the description has too is as likely to be about that.
  const described = terms(character.description);
  const weights = new Map(
    [...counts].map(([term, count]) => [term, (described.has(term) ? 0.5 : 1) / Math.sqrt(count)]),
  );
  return { entries, weights };
}

const keyWeight = 1.5;
/** More than any single word gives, so that one chance word in small talk brings in nothing. */
const leastScore = 1.4;
const earlierTurnWeight = 0.4;

/** The lore entry that a message is about, if any. The turn before counts a little, for follow-ups. */
export function findLore(character: Character, message: string, history: Exchange[] = []): LoreEntry | undefined {
  const before = history.at(-1);
  const scan = new LoreScan(character, history, message);
  const index = indexes.get(character) ?? buildIndex(character);
  indexes.set(character, index);
  const scorer = (text: string): ((entry: Index['entries'][number]) => number) => {
    const [textPhrase, textTerms] = [phrase(text), [...terms(text)]];
    return (entry) =>
      (entry.phrases.some((key) => textPhrase.includes(key)) ? keyWeight : 0) +
      textTerms.reduce((sum, term) => sum + (entry.terms.has(term) ? (index.weights.get(term) ?? 0) : 0), 0);
  };
  const now = scorer(message);
  const earlier = scorer(before ? `${before.message} ${before.reply}` : '');

  let best: LoreEntry | undefined;
  let bestScore = leastScore;
  for (const candidate of index.entries) {
    // Capped, so that a message which names a new subject always outweighs the old one.
    const score = now(candidate) + Math.min(earlierTurnWeight * earlier(candidate), keyWeight);
    const { entry } = candidate;
    if (score > bestScore && (!isConditional(entry) || scan.allows(entry))) [best, bestScore] = [entry, score];
  }
  return best;
}

export function describedFacts({ description }: Character): string[] {
  return description.split(/(?<=[.!?])\s+|\n+/);
}
