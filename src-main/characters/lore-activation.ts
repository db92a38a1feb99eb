import type { Exchange } from '../contract/queries';
import type { Character } from './character';
import type { LoreEntry } from './lore-entry';
import { KeyFinder } from './lore-keys';
import { fillMacros } from './macros';

const deepestRecursion = 8;
/** The budget has to mean the same on every model, so it is counted in bytes. */
const bytesPerToken = 4;
/** Lore is decoded anew on every turn, so this much already costs a laptop a second or two. */
const defaultBudget = 512;

/** What lore keys are looked for in: the chat's last messages, and under recursion the active entries. */
export class LoreScan {
  private readonly finder = new KeyFinder();
  private readonly windows = new Map<number, string>();
  private recursed = '';

  constructor(
    private readonly character: Character,
    private readonly history: Exchange[],
    private readonly message: string,
  ) {}

  hasKey(entry: LoreEntry): boolean {
    return entry.keys.some((key) => this.finds(entry, key));
  }

  /** Whether all holds that the entry asks for, other than a key. */
  allows(entry: LoreEntry): boolean {
    const replies = this.history.length;
    return (
      replies >= entry.onlyAfter &&
      replies % entry.onlyEvery === 0 &&
      entry.conditions.every(({ keys, need }) => {
        const found = keys.filter((key) => this.finds(entry, key)).length;
        return { some: found > 0, none: found === 0, all: found === keys.length, notAll: found < keys.length }[need];
      })
    );
  }

  recurseInto(entries: LoreEntry[]): void {
    const values = { name: this.character.nickname, showHiddenKeys: true };
    this.recursed = entries
      .map(({ template, recursion }) => (recursion.source ? fillMacros(template, values) : ''))
      .join('\n');
  }

  private finds(entry: LoreEntry, key: string): boolean {
    const texts = [
      this.window(entry.scanDepth ?? this.character.scan.depth),
      entry.recursion.target ? this.recursed : '',
    ];
    return texts.some((text) => text && this.finder.has(text, key, entry.style));
  }

  private window(depth: number): string {
    if (depth < 1) return '';
    if (!this.windows.has(depth)) {
      const earlier = this.history.slice(-depth).flatMap(({ message, reply }) => [message, reply]);
      this.windows.set(depth, [...earlier, this.message].slice(-depth).join('\n'));
    }
    return this.windows.get(depth)!;
  }
}

/** Without a budget of the card's own, the entry that the message is about comes first, and always fits. */
function withinBudget({ scan }: Character, entries: LoreEntry[], subject?: LoreEntry): LoreEntry[] {
  const size = ({ content }: LoreEntry): number => Buffer.byteLength(content) / bytesPerToken;
  const nearest = (a: LoreEntry, b: LoreEntry): number => Number(b === subject) - Number(a === subject);
  const ranked = entries.toSorted(
    (a, b) => (scan.budget ? 0 : nearest(a, b)) || b.priority - a.priority || nearest(a, b),
  );
  let left = scan.budget ?? Math.max(defaultBudget, ...ranked.slice(0, 1).map(size));
  return ranked.filter((entry) => size(entry) <= left && (left -= size(entry)) >= 0);
}

/** The entries that this turn brings into the prompt, in their order. `subject` is the one that the message is about. */
export function activeLore(
  character: Character,
  history: Exchange[],
  message: string,
  subject?: LoreEntry,
): LoreEntry[] {
  const scan = new LoreScan(character, history, message);
  const active = new Set<LoreEntry>();
  const activate = (): boolean => {
    const count = active.size;
    for (const entry of character.lore) {
      const called = (): boolean => entry.constant || (entry.bySubject && entry === subject) || scan.hasKey(entry);
      if (!active.has(entry) && called() && scan.allows(entry)) active.add(entry);
    }
    return active.size > count;
  };
  activate();
  for (let depth = 0; character.scan.recursive && depth < deepestRecursion; depth++) {
    scan.recurseInto([...character.standingLore, ...active]);
    if (!activate()) break;
  }
  const kept = new Set(withinBudget(character, [...active], subject));
  return character.lore
    .filter((entry) => kept.has(entry))
    .sort((a, b) => Number(b.beforeDescription) - Number(a.beforeDescription) || a.order - b.order);
}
