import { createContext, Script } from 'node:vm';
import { fold } from '../contract/lookup';
import type { KeyStyle } from './lore-entry';

/** A card's regular expression can run for ever, so each gets this long, and all of one scan ten times that. */
const patternMilliseconds = 50;
const sandbox = createContext({ pattern: /$/, text: '' });
const test = new Script('pattern.test(text)');
/** Patterns that ran out of time twice. Once may have been a busy machine. */
const hopeless = new Set<string>();

const wordCharacter = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;
const splitsWord = (text: string, at: number): boolean =>
  wordCharacter.test(text[at - 1] ?? '') && wordCharacter.test(text[at] ?? '');

function includesKey(text: string, key: string, wholeWords: boolean | undefined): boolean {
  for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) {
    if (wholeWords === false || !(splitsWord(text, at) || (wholeWords && splitsWord(text, at + key.length))))
      return true;
  }
  return false;
}

/** Finds lore keys in text, for the length of one scan. */
export class KeyFinder {
  private millisecondsLeft = patternMilliseconds * 10;
  private readonly folded = new Map<string, string>();

  has(text: string, key: string, style: KeyStyle): boolean {
    const { caseSensitive, regex } = style;
    const [, slashed, flags = ''] = /^\/(.+)\/([dgimsuy]*)$/s.exec(key) ?? [];
    if (slashed) return this.matches(text, slashed, flags);
    if (regex && /[\\^$.*+?()[\]{}|]/.test(key)) return this.matches(text, key, caseSensitive ? '' : 'i');
    const wholeWords = !regex && style.wholeWords;
    if (caseSensitive) return includesKey(text, key, wholeWords);
    if (!this.folded.has(text)) this.folded.set(text, fold(text));
    return includesKey(this.folded.get(text)!, fold(key), wholeWords);
  }

  private matches(text: string, source: string, flags: string, attempt = 1): boolean {
    if (this.millisecondsLeft <= 0 || hopeless.has(source)) return false;
    const started = performance.now();
    try {
      Object.assign(sandbox, { pattern: new RegExp(source, flags), text });
      return test.runInContext(sandbox, { timeout: patternMilliseconds }) as boolean;
    } catch (error) {
      // The specification has an invalid pattern match nothing.
      if (error instanceof SyntaxError) return false;
      if (attempt === 1) return this.matches(text, source, flags, 2);
      hopeless.add(source);
      return false;
    } finally {
      this.millisecondsLeft -= performance.now() - started;
    }
  }
}
