/** Words that say nothing about what a message is about. A short lorebook cannot show that by itself. */
const commonWords = new Set(
  `about after again all also and any are back been before being but came can come could day did didn does doing don
  down even ever feel felt for from gave get give going good got had has have hear heard her here hey him his how into
  isn its just knew know last let like look made make many more much must never not now off once one only other our out
  over really remember right said same saw say see seen she should some still such take tell than that the their them
  then there these they thing think this those time told too took true two very want was wasn watch watched way well
  went were weren what when where which while who whole why will with would yes yet you your yourself`.split(/\s+/),
);
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

export function words(text: string): string[] {
  const plain = text
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/['’]/g, ' ');
  // The segmenter is slow, and needed only for scripts that put no spaces between words.
  if (!/[\u0e00-\u0e7f\u3040-\u9fff]/.test(plain)) return plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...segmenter.segment(plain)].filter((part) => part.isWordLike).map((part) => part.segment);
}

/** Crude, but it joins most inflections in most languages. */
function stem(word: string): string {
  return word.replace(/(?<=.{3})(ing|ed|es|s|e)$/, '').slice(0, 6);
}

/** The stems of the words that carry a text's subject. */
export function terms(text: string): Set<string> {
  return new Set(
    words(text)
      .filter((word) => Buffer.byteLength(word) > 2 && !commonWords.has(word))
      .map(stem),
  );
}

/** Stems between spaces, so that one phrase includes another only as whole words. */
export const phrase = (text: string): string => ` ${words(text).map(stem).join(' ')} `;

export function looksEnglish(text: string): boolean {
  const all = words(text);
  return (
    all.filter((word) => commonWords.has(word) && !['was', 'her', 'also'].includes(word)).length >= all.length * 0.03
  );
}

/** The terms of `text` that `known` lacks. */
export function newTerms(text: string, known: string): string[] {
  const old = terms(known);
  return [...terms(text)].filter((term) => !old.has(term));
}
