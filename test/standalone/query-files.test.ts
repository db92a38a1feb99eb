import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readConflictFile, readMessageFile } from '../../src-main/conflicts/files/read';
import { tidy } from '../../src-main/conflicts/files/rows';
import { writeConflictFile } from '../../src-main/conflicts/files/write';
import { queryId } from '../../src-main/conflicts/query-id';
import { OffbookError } from '../../src-main/contract/errors';
import { kinds } from '../../src-main/contract/queries';
import { digest } from '../../src-main/store/digest';
import { parseJson } from '../../src-main/store/input-files';
import { readTable, writeTable } from '../../src-main/store/table-file';
import { fixture } from '../support/places';

const bytesOf = (content) => Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
const read = (content, file = 'set.json') => readConflictFile(file, bytesOf(content), 'Gil');
const row = { question: 'Got a phone?', response: 'A what?', evidence: '' };
const line = JSON.stringify({ ...row, kind: 'setting' });
const seeded = { seed: 5, numRuns: 300 };

const awkward = [...'\'"=+-@,;|\t\r\n \u00a0\uFEFF＝aé😀', '\r\n', 'sep=;', 'question'];
const anyText = fc.oneof(fc.string({ unit: fc.constantFrom(...awkward), maxLength: 6 }), fc.string({ unit: 'binary' }));

describe('a table', () => {
  const table = (text) => readTable(Buffer.from(text), 't.csv', (cells) => cells.includes('name'));

  it.each([
    ['commas', 'name,note\nGil,"a, b; c"'],
    ['semicolons', '\uFEFFname;note\r\nGil;"a, b; c"\r\n'],
    ['tabs', 'name\tnote\rGil\ta, b; c\r'],
    ['a sep= line', 'sep=|\nname|note\nGil|a, b; c'],
    ['titles', 'name,\nCast; draft; May,\n\nname,note\nGil,"a, b; c"'],
    ['blank rows and columns', ',,,,\n,name,, note ,\n,,,,\n,Gil,,"a, b; c",\n'],
    ['a repeated header', 'name,note\nGil,"a, b; c"\nname,note'],
    ['mixed line endings and a space before a quote', 'name, note\r\n\nGil, "a, b; c"\n\r\n'],
  ])('is the same with %s', (_name, text) => {
    expect(table(text)).toMatchObject({ header: ['name', 'note'], rows: [{ cells: ['Gil', 'a, b; c'] }] });
  });

  it('counts the lines inside quotes, and fills up short rows', () => {
    expect(table('name,note\nGil,"a\r\nb"\n\nAnn').rows).toEqual([
      { line: 2, cells: ['Gil', 'a\r\nb'] },
      { line: 5, cells: ['Ann', ''] },
    ]);
  });

  it.each([
    ['name,note\nGil,"a\nb"\nAnn,"c\nBo,d', /Line 4 of t.csv has a quote/],
    ['name,note\nAnn,"c\nBo,"d"', /Line 2 of t.csv has a quote/],
    ['name,note,\nGil,a, b', /Line 2 of t.csv has more cells/],
    ['name,note,age\nGil,Well, yes,', /Line 2 of t.csv has more cells/],
    ['Gil,a', /t.csv has no header/],
  ])('names what is wrong with %j', (text, cause) => {
    expect(() => table(text)).toThrow(cause);
  });

  it('is written so that no cell is a formula', () => {
    expect(Buffer.from(writeTable([['=1', ' @a', '-\nb', "'=1", "'Tis"]])).toString()).toBe(
      `\uFEFF"'=1","' @a","'-\nb","''=1","'Tis"\r\n`,
    );
  });

  it('gives back any text', () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(anyText, fc.constant('x'), anyText)), (rows) => {
        const back = table(writeTable([['name', 'b', 'c'], ...rows]));
        expect(back.rows.map(({ cells }) => cells)).toEqual(rows);
      }),
      seeded,
    );
  });
});

describe('reading a conflict set', () => {
  it.each([
    ['our kind names', { Gil: { setting: [row] } }],
    [
      'other spellings',
      { Gil: { 'Out Series': [{ Question: ' Got a phone?\r\n', RESPONSE: 'A what?', evidence: null }] } },
    ],
    ['no character level', { out_series: [row] }],
    ['empty and repeated rows', { Gil: { out_series: [{}, { question: ' ' }, null, row, row], fake: [] } }],
    ['several characters', { Ann: { fake: [{ question: 'x' }] }, ' gil': { out_series: [row] } }],
    ['a list of rows', [{ ...row, role: 'Gil', data_type: 'out_series' }]],
    ['one line', line, 'set.jsonl'],
    ['lines in a .json file', `${line}\r\n\r\n${line}\r\n`],
    ['a list in a .jsonl file', `[\n${line}\n]`, 'set.jsonl'],
    ['CSV', 'Label;Query;Answer;Notes\nOUT-SERIES; Got a phone? ;A what?;', 'set.csv'],
    ['CSV of several characters', 'character,type,message,reply\nAnn,?,x,\nGIL,setting,Got a phone?,A what?', 'set'],
  ])('gives the same with %s', (_name, content, file) => {
    expect(read(content, file).queries).toEqual([{ id: queryId(row), kind: 'setting', ...row }]);
  });

  it.each([
    [{ Gil: { nonsense: [row] } }, /unknown kind "nonsense"/],
    [{ Gil: { fake: [row, { response: 'No.' }] } }, /Entry 2 of "fake".*question/],
    [{ Gil: { fake: [row], answerable: [row] } }, /both fact and answerable/],
    [{ Ann: {}, Bo: {} }, /Ann, Bo, but none for Gil/],
    [{ Gil: { fake: [{ question: 'x'.repeat(8001) }] } }, /8000/],
    [{ Gil: {} }, /no queries/],
    [[row], /Entry 1 of set.json has no "kind"/],
    ['{\n"fake": [],\n}', /set.json is not JSON.*line 3/],
    [`${line}\n\n{"question":`, /Line 3 of s.jsonl is not JSON/, 's.jsonl'],
    ['question,kind\nHi,fake\nHo,', /Line 3 of s.csv has no "kind"/, 's.csv'],
    ['question,kind,Kind\nHi,fake,absent', /"kind" twice/, 's.csv'],
    ['Hi,fake', /names "question" and "kind"/, 's.csv'],
    ['character,question,kind\nGil,a,fake\n,b,fake\nAnn,c,fake', /Line 3 of s.csv names no character/, 's.csv'],
  ])('names what is wrong with bad file %#', (content, cause, file) => {
    expect(() => read(content, file)).toThrow(cause);
  });

  it('says whose queries it took', () => {
    expect(read({ Ann: { fake: [row] } }).owners).toEqual(['Ann']);
    expect(read('role,question,kind\nAnn,a,fake\n,b,fake', 's.csv').owners).toEqual(['Ann']);
    expect(read({ Ann: { fake: [row] }, Gil: { fake: [row] } }).owners).toEqual(['Gil']);
    expect(read({ fake: [row] }).owners).toEqual([]);
  });

  it("takes RoleRef's fields, and keeps those that it has no use for", () => {
    const extra = { fake_method: 'swap', character: 'Ann' };
    expect(read({ Gil: { fake: [{ question: 'Hi', gold_response: 'No.', ...extra }] } })).toMatchObject({
      queries: [{ response: 'No.', extra }],
      owners: ['Gil'],
    });
  });

  it('takes the turn before from two columns', () => {
    const [query] = read('question,kind,Previous message,before.reply\nWhy?,fake,Hi,Go away.', 's.csv').queries;
    expect(query.before).toEqual({ message: 'Hi', reply: 'Go away.' });
  });

  it('gives the objects that saved digests were made from', () => {
    const file = fixture('ferryman.queries.json');
    expect(digest(readConflictFile(file, readFileSync(file), 'Gil').queries)).toBe('c52e833fb7afb604');
  });

  it('takes messages for checking, with repeats and without kinds', () => {
    const messages = [{ question: 'hi' }, { question: 'hi', kind: 'fact' }];
    expect(readMessageFile('f', bytesOf(['hi', { question: 'hi', kind: 'fake' }]), 'Gil')).toEqual(messages);
    expect(readMessageFile('f', bytesOf('message,kind\nhi\nhi,fake'), 'Gil')).toEqual(messages);
  });

  it('answers any content with queries or a plain refusal', () => {
    const nearlyRight = fc.dictionary(
      fc.constantFrom(...kinds, '__proto__'),
      fc.array(fc.oneof(fc.jsonValue(), fc.record({ question: fc.jsonValue(), offbook_extra: fc.jsonValue() }))),
    );
    const csv = anyText.map((text) => `kind,question\nfake,${text}`);
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), nearlyRight, csv), (content) => {
        try {
          return read(content, 'set').queries.every(({ question }) => question.trim() !== '');
        } catch (error) {
          return error instanceof OffbookError && !error.message.includes('\n');
        }
      }),
      seeded,
    );
  });

  it('accepts a byte-order mark, and refuses other encodings and deep nesting', () => {
    expect(parseJson(Buffer.from('\uFEFF["é"]'), 'f')).toEqual(['é']);
    expect(() => parseJson(Buffer.from('["é"]', 'latin1'), 'f')).toThrow(/f is not text in UTF-8.*CSV UTF-8/);
    expect(() => parseJson(Buffer.from('['.repeat(5000) + ']'.repeat(5000)), 'f')).toThrow(/nested more than 64/);
  });
});

describe.each(['json', 'jsonl', 'csv'])('a set written as %s', (format) => {
  const text = anyText.map(tidy).filter((value) => value === tidy(value));
  const filled = text.filter(Boolean);
  const names = fc.constantFrom('note', 'Note', 'kind', 'role', 'answer', 'before', 'offbook_extra', 'constructor', '');
  const json = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));
  const query = fc.record(
    {
      kind: fc.constantFrom(...kinds),
      question: filled,
      response: text,
      evidence: text,
      before: fc.record({ message: text, reply: filled }),
      extra: fc.dictionary(fc.oneof(names, anyText), fc.oneof(anyText, json), { minKeys: 1, maxKeys: 3 }),
    },
    { requiredKeys: ['kind', 'question', 'response', 'evidence'] },
  );
  const sets = fc.uniqueArray(query, { selector: queryId, minLength: 1 });

  it('is read back the same', () => {
    fc.assert(
      fc.property(sets, filled, fc.constantFrom('roleref', 'offbook'), (set, name, kindNames) => {
        const byKind = set.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
        const bytes = writeConflictFile(name, set, { format, kindNames });
        expect(readConflictFile(`set.${format}`, bytes, name)).toEqual({
          queries: (format === 'json' ? byKind : set).map((one) => ({ id: queryId(one), ...one })),
          owners: [name],
        });
      }),
      { ...seeded, numRuns: 100 },
    );
  });

  it('has the kind names asked for, and nothing of the workspace', () => {
    const set = [{ ...row, id: 'abc', kind: 'setting', topic: 't', split: 'test' }];
    const written = (kindNames) => Buffer.from(writeConflictFile('Gil', set, { format, kindNames })).toString();
    expect(written('roleref')).toContain('"out_series"');
    expect(written('offbook')).toContain('"setting"');
    expect(written('offbook')).not.toMatch(/abc|topic|split/);
  });
});
