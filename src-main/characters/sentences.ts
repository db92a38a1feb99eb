import { terms } from './words';

export const shortTitles = ['Mr', 'Mrs', 'Ms', 'Dr', 'St', 'Lt', 'Sgt'];
export const sentenceEnd = new RegExp(`(?<!\\b(?:${shortTitles.join('|')}))[.!?…]["”’)]?(?=\\s)|[。！？]|\\S(?=\\n)`);

/** A stretch of a longer text. */
export interface Piece {
  text: string;
  start: number;
  end: number;
}

export function pieceOf(whole: string, start: number, end: number): Piece {
  const raw = whole.slice(start, end);
  const from = start + raw.length - raw.trimStart().length;
  return { text: raw.trim(), start: from, end: from + raw.trim().length };
}

export function sentencesOf(text: string): Piece[] {
  const ends = [...text.matchAll(new RegExp(sentenceEnd, 'g'))].map(({ 0: mark, index }) => index + mark.length);
  return [...ends, text.length].map((end, n) => pieceOf(text, ends[n - 1] ?? 0, end)).filter((piece) => piece.text);
}

/** Runs of whole sentences, each of about `size` characters. A sentence far longer than that is cut at a space. */
export function passagesOf(text: string, size: number): Piece[] {
  const passages: Piece[] = [];
  let start = 0;
  const cut = (end: number): void => void (passages.push(pieceOf(text, start, end)), (start = end));
  for (const { end } of sentencesOf(text)) {
    while (end - start > size * 2) cut(start + (text.slice(start, start + size).lastIndexOf(' ') + 1 || size));
    if (end - start >= size) cut(end);
  }
  cut(text.length);
  return passages.filter((passage) => passage.text);
}

/** The piece that shares most of these terms, if any shares one. */
export function closestTo<Item extends { text: string }>(wanted: Iterable<string>, pieces: Item[]): Item | undefined {
  const list = [...wanted];
  const overlaps = pieces.map(({ text }) => terms(text)).map((said) => list.filter((term) => said.has(term)).length);
  const most = overlaps.reduce((a, b) => Math.max(a, b), 0);
  return most > 0 ? pieces[overlaps.indexOf(most)] : undefined;
}
