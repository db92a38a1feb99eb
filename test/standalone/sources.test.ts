import { readFileSync } from 'node:fs';
import { strToU8, zipSync } from 'fflate';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { characterFromCard } from '../../src-main/characters/character';
import { planPassages } from '../../src-main/sources/events';
import { findNarrator, withNarratorNamed } from '../../src-main/sources/presence';
import { readSource } from '../../src-main/sources/read-source';
import { sharedData } from '../support/places';

const read = (name, text) => readSource(name, strToU8(text));
const named = (name) => characterFromCard('id', { data: { name } });
const clean = 'The Flood\nGil saved the boat & the goat.\nThen it rained.';

function epub(extra = {}) {
  const files = {
    'META-INF/container.xml': '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
    'book/a.opf': `<opf:package><opf:manifest><opf:item id="b" href="a%20b.xhtml"/><opf:item id="a" href="z.xhtml"/></opf:manifest>
      <opf:spine><opf:itemref idref="a"/><opf:itemref idref="b"/></opf:spine></opf:package>`,
    'book/z.xhtml':
      '<html><head><title>No</title></head><body><h1>The Flood</h1><p>Gil <a href="x">saved</a> the boat &amp; the goat.</p></body></html>',
    'book/a b.xhtml': '<body><script>no()</script><div>Then it\nrained.</div></body>',
    ...extra,
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
}

it('reads text, Markdown and EPUB alike', () => {
  expect(
    read('a.txt', '\ufeffThe Flood\r\n \r\nGil saved the boat\r\n& the goat.\r\n\r\n\r\nThen it rained.\r\n'),
  ).toBe(clean);
  expect(
    read('a.MD', '---\ntitle: x\n---\n# The Flood\nGil **saved** the [boat](x) & the goat.\n- Then it rained.'),
  ).toBe(clean);
  expect(readSource('a.EPUB', epub())).toBe(clean);
});

it('says why it cannot read a source', () => {
  expect(() => readSource('a.epub', epub({ 'META-INF/rights.xml': '' }))).toThrow(/copy-protected/);
  expect(() => readSource('a.epub', epub({ 'book/a.opf': '<package/>' }))).toThrow(/not an EPUB/);
  expect(() => read('a.pdf', '%PDF')).toThrow(/Save it as/);
  expect(() => read('a.txt', ' \n')).toThrow(/no text/);
});

it('gives text or an input error for any damaged EPUB', () => {
  fc.assert(
    fc.property(
      fc.constantFrom('META-INF/container.xml', 'book/a.opf', 'book/z.xhtml'),
      fc.string({ unit: fc.constantFrom('<', '>', '<a', '<!', '<?', '"', '&', ' x') }),
      (path, text) => {
        let outcome;
        try {
          outcome = typeof readSource('a.epub', epub({ [path]: text }));
        } catch (error) {
          outcome = error.kind;
        }
        expect(['string', 'input']).toContain(outcome);
      },
    ),
  );
});

it('names the narrator outside speech only', () => {
  expect(withNarratorNamed('I took my hat. “I know you,” he told me.', 'Ann')).toBe(
    "Ann took Ann's hat. “I know you,” he told Ann.",
  );
  expect(findNarrator('I rowed home. My arms ached, and I slept.', named('Gil'))).toBe('Gil');
  expect(findNarrator('Gil rowed home. “I ache,” he said.', named('Gil'))).toBeUndefined();
});

it('finds passages in a list of short notes', () => {
  const text = read(
    'notes.md',
    Array.from({ length: 100 }, (_, day) => `- Orla held the gate on day ${day}.`).join('\n'),
  );
  expect(planPassages({ text }, named('Orla')).length).toBeGreaterThan(20);
});

it('tells what Silver saw of Treasure Island from what he missed', ({ skip }) => {
  const path = sharedData('novels/treasure-island.txt');
  skip(!path, 'the shared novels are absent');
  const text = readSource(path, readFileSync(path));
  expect(text).not.toMatch(/Gutenberg/);
  expect(findNarrator(text, named('Long John Silver'))).toBe('Jim');
  const witnessed = (name, words) =>
    planPassages({ text }, named(name)).find((passage) => passage.text.includes(words)).witnessed;
  expect(witnessed('Long John Silver', 'struck dead by thundering apoplexy')).toBe(false);
  expect(witnessed('Long John Silver', 'whipped the crutch out of his armpit')).not.toBe(false);
  expect(witnessed('Silver', 'conned the ship')).not.toBe(false);
  expect(witnessed('Captain Smollett', 'Give way, then')).not.toBe(false);
  expect(witnessed('Dr. Livesey', 'pulled straight in')).not.toBe(false);
  expect(witnessed('Jim Hawkins', 'struck dead by thundering apoplexy')).toBe(true);
});
