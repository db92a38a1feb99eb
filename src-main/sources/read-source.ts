import { extname, posix } from 'node:path';
import { unescape } from 'node:querystring';
import { XMLParser } from 'fast-xml-parser';
import { compile } from 'html-to-text';
import { z } from 'zod';
import { OffbookError } from '../contract/errors';
import { readArchive } from '../store/archive';
import { checkShape, decodeText } from '../store/input-files';

const htmlToText = compile({
  wordwrap: false,
  limits: { maxDepth: 64 },
  selectors: [
    ...['img', 'nav', 'hr'].map((selector) => ({ selector, format: 'skip' })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'blockquote', 'div'].map((selector) => ({ selector, format: 'paragraph' })),
    { selector: 'a', format: 'inline' },
  ],
});

const xml = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  removeNSPrefix: true,
  isArray: (tag) => ['rootfile', 'item', 'itemref'].includes(tag),
});
const containerSchema = z.object({
  container: z.object({ rootfiles: z.object({ rootfile: z.array(z.object({ 'full-path': z.string() })).min(1) }) }),
});
const packageSchema = z.object({
  package: z.object({
    manifest: z.object({ item: z.array(z.object({ id: z.string(), href: z.string() })) }),
    spine: z.object({ itemref: z.array(z.object({ idref: z.string(), linear: z.string().optional() })) }),
  }),
});

/** Nothing for broken XML, which the schema then refuses. */
function parseXml(text: string): unknown {
  try {
    return xml.parse(text);
  } catch {
    return undefined;
  }
}

/** The chapters, in reading order. */
function readEpub(name: string, bytes: Uint8Array): string {
  const files = readArchive(bytes, name, (path) => !/\.(jpe?g|png|gif|webp|svg|[ot]tf|woff2?|css|mp[34])$/i.test(path));
  if (files.has('META-INF/rights.xml') || files.has('META-INF/license.lcpl')) {
    throw new OffbookError('input', `${name} is copy-protected. Use a copy that is not, or its text.`);
  }
  const read = (path: string): string => {
    const file = files.get(path);
    if (!file) throw new OffbookError('input', `${name} is not a whole EPUB (${path} is missing). Get it again.`);
    return decodeText(file, `${path} in ${name}`);
  };
  const parse = <Data>(schema: z.ZodType<Data>, path: string): Data =>
    checkShape(schema, parseXml(read(path)), name, 'an EPUB');
  const root = parse(containerSchema, 'META-INF/container.xml').container.rootfiles.rootfile[0]!['full-path'];
  const { manifest, spine } = parse(packageSchema, root).package;
  const hrefs = new Map(manifest.item.map(({ id, href }) => [id, href]));
  const chapters = new Set(
    spine.itemref.flatMap(({ idref, linear }) => (linear === 'no' ? [] : (hrefs.get(idref) ?? []))),
  );
  return [...chapters]
    .filter((href) => !href.endsWith('.svg'))
    .map((href) => htmlToText(read(posix.join(posix.dirname(root), unescape(href)))))
    .join('\n\n');
}

function withoutMarkdown(text: string): string {
  return text
    .replace(/^---\n(?:.+\n){1,50}?---\n/, '')
    .replace(/!?\[([^[\]\n]*)\]\([^()\n]*\)/g, '$1')
    .replace(/^ {0,8}(?:#{1,6}|[-*+]|\d+\.) +(.*)/gm, '\n$1\n')
    .replace(/^> ?|[*`]+/gm, '');
}

/** Project Gutenberg wraps a book in its licence, which is no part of the story. */
function withoutLicence(text: string): string {
  const start = /^\*{3} ?START OF TH(?:IS|E) PROJECT GUTENBERG.*/im.exec(text);
  const end = text.search(/^(?:\*{3} ?)?END OF (?:TH(?:IS|E) )?PROJECT GUTENBERG/im);
  return text.slice(start ? start.index + start[0].length : 0, end < 0 ? undefined : end);
}

/** A book or notes as plain text, with a line for each paragraph. */
export function readSource(name: string, bytes: Uint8Array): string {
  const extension = extname(name).toLowerCase();
  if (['.pdf', '.doc', '.docx', '.odt', '.rtf', '.mobi', '.azw3'].includes(extension)) {
    throw new OffbookError('input', `${name} cannot be read. Save it as plain text, Markdown or EPUB.`);
  }
  const raw = (extension === '.epub' ? readEpub(name, bytes) : decodeText(bytes, name)).replace(/\r\n?/g, '\n');
  const story = withoutLicence(raw);
  const paragraphs = (['.md', '.markdown'].includes(extension) ? withoutMarkdown(story) : story)
    .replace(/[^\S\n]+/g, ' ')
    .split(/\n ?\n/)
    .map((paragraph) => paragraph.replace(/\s+/g, ' ').replaceAll('_', '').trim());
  const text = paragraphs.filter(Boolean).join('\n').normalize();
  if (!text) throw new OffbookError('input', `${name} has no text. Choose another file.`);
  return text;
}
