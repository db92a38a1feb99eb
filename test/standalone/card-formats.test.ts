import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { blankCard } from '../../src-main/characters/formats/bundle';
import { imageType } from '../../src-main/characters/formats/images';
import { readCharacterFile } from '../../src-main/characters/formats/read';
import { writeCharacterFile } from '../../src-main/characters/formats/write';
import { cardFormats, cardSchema } from '../../src-main/contract/cards';
import { largestUnpackedBytes, mostArchiveEntries, readArchive } from '../../src-main/store/archive';
import { byaf, cardChunk, chunk, json, png, v2, v3, zip } from '../support/card-files';
import { sharedData } from '../support/places';

const read = (name, content) => readCharacterFile(name, Buffer.from(content));
const bundleOf = (name, content) => read(name, content).characters[0];
const dataOf = (name, content) => bundleOf(name, content).card.data;
const through = async (bundle, format) => bundleOf(`out.${format}`, await writeCharacterFile(bundle, format));
const hex = (bytes) => bytes && Buffer.from(bytes).toString('hex');
const filesOf = ({ assets }) => Object.fromEntries([...assets].map(([path, bytes]) => [path, hex(bytes)]));
const ann = { name: 'Ann', description: 'Ferries ☃.', first_mes: 'Get in.' };

describe('cards', () => {
  test.each([
    ['v1.json', json(ann)],
    ['named as V2.json', json({ spec: 'chara_card_v2', spec_version: '2.0', ...ann })],
    ['a.JSON', `\uFEFF${json({ Name: 'Ann', DESCRIPTION: 'Ferries ☃.', firstMes: 'Get in.' })}\r\n`],
    ['notepad.json.txt', json(ann)],
    ['webui.json', json({ char_name: 'Ann', char_persona: 'Ferries ☃.', char_greeting: 'Get in.', ...ann })],
    ['webui.yaml', 'name: Ann\r\ngreeting: Get in.\r\ncontext: |-\r\n  Ferries ☃.\r\n'],
    ['cast.CSV', 'My cast\r\n\r\nCharacter Name;Bio;Greeting\r\nAnn;Ferries ☃.;Get in.\r\n;;\r\n'],
    ['cast.tsv', 'name\tdescription\tfirst message\nAnn\tFerries ☃.\tGet in.'],
    ['a.md', '# Ann\r\n\r\n## Description\r\nFerries ☃.\r\n\r\n## Greeting\r\nGet in.\r\n'],
    ['a.md', '---\nname: Ann\ngreeting: Get in.\n---\nFerries ☃.'],
  ])('%s becomes a complete V2 card', (name, content) => {
    expect(bundleOf(name, content).card).toEqual(v2({ ...blankCard('').data, ...ann }));
  });

  test('a V2 card stays as it is', () => {
    const book = { scan_depth: '', odd: 1, entries: [{ keys: ['a'], insertion_order: '', odd: [null] }] };
    const card = v2({ ...ann, scenario: null, odd: {}, character_book: book }, { odd: true, name: 'Old' });
    expect(bundleOf('a.json', json(card)).card).toEqual(card);
  });

  test('what the schema would refuse is mended, or named', () => {
    const entries = [null, { keys: 'a, b', secondary_keys: [7], enabled: 'False', constant: 1, extensions: [] }];
    const data = { name: ' ', tags: 'x,y', alternate_greetings: 'Oh, hi.', character_book: { entries } };
    expect(dataOf('C:\\cards\\Ann Rook.card.json', json(v2(data)))).toEqual({
      name: 'Ann Rook',
      tags: ['x', 'y'],
      alternate_greetings: ['Oh, hi.'],
      character_book: {
        entries: [{ keys: ['a', 'b'], secondary_keys: ['7'], enabled: false, constant: true, extensions: null }],
      },
    });
    expect(() => read('a.json', json(v2({ ...ann, character_book: 'Eldoria' })))).toThrow('data.character_book');
  });

  test('unknown fields and columns are kept', () => {
    expect(dataOf('a.json', json({ ...ann, fav: true })).extensions).toEqual({ fav: true });
    const { characters } = read('a.csv', 'Name,Age,Description,Tags\nAnn,34,Ferries.,a; b\nBo,,,\nTotal,34,,\n```');
    expect(characters.map(({ card }) => card.data)).toMatchObject([
      { name: 'Ann', description: 'Ferries.\n\nAge: 34', tags: ['a', 'b'] },
      { name: 'Bo', description: '' },
    ]);
  });

  test.each([
    ['{{char}} ferries.', 'file', '{{char}} ferries.'],
    ['NAME: Ann\nFerries.', 'Ann', 'Ferries.'],
    ['# Character sheet\n## Basics\n- **Name:** Ann', 'Ann', '# Character sheet\n## Basics'],
    ['# Ann\n## Her dog\nName: Rex', 'Ann', '## Her dog\nName: Rex'],
    ['# Ann\n## Personality\nDry.\n## Home\nA hut.', 'Ann', '## Home\nA hut.'],
    ['---\nname: 007\n---\nSpies.', '007', 'Spies.'],
  ])('the text %j is named %s', (text, name, description) => {
    expect(dataOf('/some/file.txt', text)).toMatchObject({ name, description });
  });

  test('RoleRef profiles and lists give several characters', () => {
    const names = (value) => read('a.json', json(value)).characters.map(({ card }) => card.data.name);
    expect(names({ Ann: 'A ferrywoman.', Bo: 'Her brother.' })).toEqual(['Ann', 'Bo']);
    expect(names([ann, v2({ name: 'Bo' })])).toEqual(['Ann', 'Bo']);
  });

  const text = json(v2(ann)).toString('base64');
  test.each([
    ['tEXt', chunk('tEXt', 'Chara\0', text)],
    ['zTXt', chunk('zTXt', 'chara\0\0', deflateSync(text))],
    ['iTXt', chunk('iTXt', 'chara\0\0\0en\0x\0', text)],
    ['packed iTXt', chunk('iTXt', 'chara\0\x01\0\0\0', deflateSync(text))],
  ])('a PNG with %s, before or after the picture', (_, card) => {
    for (const file of [png([card]), png([], [card])]) {
      expect(bundleOf('a.png', file)).toEqual({ card: v2(ann), portrait: png(), assets: new Map() });
    }
  });

  test('ccv3 wins in either order', () => {
    const chunks = [cardChunk('ccv3', v3({ name: 'New' })), cardChunk('chara', v2({ name: 'Old' }))];
    for (const order of [chunks, chunks.toReversed()]) expect(dataOf('a.png', png(order)).name).toBe('New');
  });

  test('BYAF brings its lore, scenarios and image, but not its chats', () => {
    const { card, portrait } = bundleOf('a.byaf', byaf());
    expect(card.data).toMatchObject({
      name: 'Ann Rook',
      nickname: 'Ann',
      creator: 'Me',
      description: '{{char}} ferries {{user}}.',
      scenario: 'Dawn.',
      first_mes: 'Get in.',
      alternate_greetings: ['Last boat.'],
      mes_example: '<START>\n{{user}}: Far?\n{{char}}: No.\n{{char}}: Sit.',
      character_book: { entries: [{ keys: ['ferry', 'boat'], content: 'It leaks.' }] },
    });
    expect(card.data.extensions.backyard.scenarios[1].narrative).toBe('Dusk.');
    expect(JSON.stringify(card)).not.toContain('private');
    expect(hex(portrait)).toBe(hex(png()));
  });
});

describe('lorebooks', () => {
  test("SillyTavern's entries become a card's, alone or inside a card", () => {
    const own = { selectiveLogic: 2, scanDepth: 3, matchWholeWords: true, caseSensitive: true, position: 4, odd: 1 };
    const entries = {
      0: { uid: 0, key: ['/mills?/i'], keysecondary: ['fire'], content: 'Burnt.', order: 5, disable: true, ...own },
      7: { Key: 'C++', Content: 'Unknown.' },
    };
    const { lorebook } = read('Vale.json', json({ entries }));
    expect(lorebook).toMatchObject({
      name: 'Vale',
      entries: [
        { secondary_keys: ['fire'], insertion_order: 5, enabled: false, position: 'after_char', use_regex: true },
        { keys: ['C++'], content: 'Unknown.', enabled: true, position: 'before_char', use_regex: false },
      ],
    });
    expect(lorebook.entries[0].extensions).toEqual({
      selectiveLogic: 2,
      scan_depth: 3,
      match_whole_words: true,
      case_sensitive: true,
      position: 4,
      odd: 1,
    });
    const card = v2({ ...ann, character_book: { entries } });
    expect(dataOf('a.json', json(card)).character_book.entries).toEqual(lorebook.entries);
  });

  test('a V3 lorebook stays as it is', () => {
    const data = { name: 'Vale', odd: 1, entries: [{ keys: ['mill'], content: 'Burnt.', odd: 2 }] };
    expect(read('a.json', json({ spec: 'lorebook_v3', data }))).toEqual({ lorebook: data });
  });
});

describe('refusals', () => {
  const aliases = [...'bcdefghi'].map((key, at) => `${key}: &${key} [${`*${'abcdefgh'[at]},`.repeat(9)}]`).join('\n');
  test.each([
    ['set.json', json({ Ann: { answerable: [{ question: 'Far?' }] } }), 'conflict set'],
    ['set.csv', 'character,kind,question\nAnn,fact,Far?', 'conflict set'],
    ['package.json', json({ name: 'x', description: 'A tool for things', version: '1' }), 'not a character card'],
    ['settings.json', json({ theme: 'dark', error: 'not found' }), 'not a character card'],
    ['log.json', json({ entries: [{ text: 'x' }] }), 'not a character card'],
    ['cut.json', '{"name":', 'not JSON'],
    ['empty.md', '\n', 'empty'],
    ['rows.csv', 'name,bio\nAnn,x\n,y', 'Line 3'],
    ['plain.png', png(), 'no character card'],
    ['legacy.png', png([chunk('eXIf', 'MM\0*ASCII\0\0\0eyJj')]), '.byaf'],
    ['cut.png', png([cardChunk('chara', ann)]).subarray(0, 60), 'incomplete'],
    ['page.png', '<html>', 'not a real PNG'],
    ['other.zip', zip({ 'a.txt': 1 }), 'not CHARX or BYAF'],
    ['out.charx', zip({ 'card.json': v3(ann), '../x': 1 }), 'leads out'],
    ['aliases.yaml', `a: &a [x]\n${aliases}`, 'alias'],
    ['cycle.yaml', 'name: &a [*a]', 'not valid YAML'],
  ])('%s', (name, content, cause) => {
    expect(() => read(name, content)).toThrow(cause);
    expect(() => read(name, content)).toThrow(name);
  });

  test('compressed chunks share one limit', () => {
    const half = chunk('zTXt', 'chara\0\0', deflateSync(Buffer.alloc(largestUnpackedBytes / 2 + 1), { level: 1 }));
    expect(() => read('a.png', png([half, half]))).toThrow('unpacks to more');
  });

  test('an archive is refused by its directory, and only for what is wanted', () => {
    const tidy = zip({ big: 1, 'a\\small': 1, '__MACOSX/._small': 1 });
    expect([...readArchive(tidy, 'a.zip').keys()]).toEqual(['big', 'a/small']);
    const bomb = zip({ big: Buffer.alloc(largestUnpackedBytes + 1), small: 1 });
    expect(() => readArchive(bomb, 'a.zip')).toThrow('unpacks to more');
    expect([...readArchive(bomb, 'a.zip', (path) => path === 'small').keys()]).toEqual(['small']);
    const many = zip({ ...Array(mostArchiveEntries + 1).fill(Buffer.alloc(0)) });
    expect(() => readArchive(many, 'a.zip')).toThrow('holds more than');
  });

  test('any bytes give a result or a one-line input error', () => {
    const samples = [
      ['a.png', png([cardChunk('chara', v2(ann)), chunk('zTXt', 'ccv3\0\0', deflateSync(json(v3(ann))))])],
      ['a.charx', zip({ 'card.json': v3(ann), 'a.png': png() })],
      ['a.byaf', byaf()],
      ['a.yaml', 'name: &a Ann\ngreeting: *a\ncontext: |\n  Ferries.\n'],
      ['a.csv', 'name,bio\nAnn,"Ferries, daily."\n'],
      ['a.md', '---\ntags: [a]\n---\n# Ann\nFerries.'],
    ];
    const spoilt = fc
      .tuple(fc.constantFrom(...samples), fc.nat(), fc.nat(3), fc.uint8Array({ maxLength: 3 }))
      .map(([[name, content], place, cut, added]) => {
        const bytes = Buffer.from(content);
        const at = place % bytes.length;
        return [name, Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)])];
      });
    const key = fc.constantFrom(
      ...'name Name data spec entries key keys content position tags character_book assets uri __proto__'.split(' '),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.jsonValue({ maxDepth: 1 }),
        fc.dictionary(key, tie('value')),
        fc.array(tie('value'), { maxLength: 2 }),
      ),
    }));
    const shaped = value
      .chain((any) => fc.constantFrom(any, v3(any), { entries: { 0: any } }))
      .map((any) => ['a.json', json(any)]);
    const noise = fc.tuple(fc.constantFrom('a.json', 'a.yaml', 'a.csv', 'a.txt', 'a'), fc.uint8Array());
    const property = fc.property(fc.oneof(spoilt, shaped, noise), ([name, bytes]) => {
      let result;
      try {
        result = read(name, bytes);
      } catch (error) {
        return void expect(error).toMatchObject({ kind: 'input', message: expect.stringMatching(/^.+\.$/) });
      }
      for (const { card } of result.characters ?? []) cardSchema.parse(card);
    });
    fc.assert(property, { numRuns: 3000 });
  });
});

describe('writing', () => {
  const text = fc.string({ unit: 'binary' });
  const unknown = fc.dictionary(fc.stringMatching(/^x_[a-z]{1,4}$/), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const loose = (shape) =>
    fc.tuple(fc.record(shape, { requiredKeys: [] }), unknown).map(([known, other]) => ({ ...known, ...other }));
  const entry = loose({ keys: fc.array(text), content: text, enabled: fc.boolean(), extensions: unknown });
  const book = loose({ scan_depth: fc.constantFrom('', 2), entries: fc.array(entry, { maxLength: 3 }) });
  const data = loose({ description: text, nickname: text, extensions: unknown, character_book: fc.option(book) });
  const cards = fc
    .tuple(data, unknown)
    .map(([fields, top]) => JSON.parse(json({ ...v3({ name: 'Ann', ...fields }), ...top })));

  test('no field is lost through any two formats', async () => {
    const format = fc.constantFrom(...cardFormats);
    await fc.assert(
      fc.asyncProperty(cards, format, format, async (card, first, second) => {
        const back = await through(await through({ card, assets: new Map() }, first), second);
        const version = second.startsWith('v2') ? 2 : 3;
        expect(back.card).toMatchObject({ ...card, spec: `chara_card_v${version}`, spec_version: `${version}.0` });
        expect(Object.keys(back.card.data)).toEqual(expect.arrayContaining(Object.keys(blankCard('').data)));
        expect(back.portrait).toBeUndefined();
      }),
    );
  });

  test('required lore fields are filled', async () => {
    const card = v2({ name: 'Ann', character_book: { entries: [{}] } });
    expect((await through({ card, assets: new Map() }, 'v3.json')).card.data.character_book).toEqual({
      extensions: {},
      entries: [{ keys: [], content: '', extensions: {}, enabled: true, insertion_order: 100, use_regex: false }],
    });
  });

  const longPath = `assets/emotion/images/${'é; '.repeat(30)}.png`;
  const assets = [
    { type: 'icon', name: 'main', uri: 'embeded://assets/icon/images/1.png', ext: 'png' },
    { type: 'emotion', name: 'sad', uri: `embeded://${longPath}`, ext: 'png' },
    { type: 'x_voice', name: 'hum', uri: 'embeded://hum.mp3', ext: 'mp3' },
    { type: 'background', name: 'main', uri: 'https://example.com/a.png', ext: 'png' },
  ];
  const charx = () =>
    bundleOf(
      'a.charx',
      zip({
        'Ann/card.json': v3({ ...ann, assets }),
        'Ann/assets/icon/images/1.png': png(),
        [`Ann/${longPath}`]: 1,
        'Ann/hum.mp3': 2,
      }),
    );

  test.each(['charx', 'v3.json', 'v2.png', 'v3.png'])('assets and the portrait survive %s', async (format) => {
    const back = await through(charx(), format);
    expect(filesOf(back)).toEqual({ [longPath]: '31', 'hum.mp3': '32' });
    expect(hex(back.portrait)).toBe(hex(png()));
    expect(back.card.data.assets).toEqual(
      format.endsWith('png') ? assets.with(0, { ...assets[0], uri: 'ccdefault:' }) : assets,
    );
  });

  test.each(['charx', 'v3.json'])('a portrait that no asset names survives %s', async (format) => {
    const elsewhere = [{ ...assets[0], uri: 'https://example.com/a.png' }];
    for (const card of [v2(ann), v3({ ...ann, assets: elsewhere })]) {
      const back = await through({ card, portrait: png(), assets: new Map() }, format);
      expect(back.card.data).toMatchObject(ann);
      expect(hex(back.portrait)).toBe(hex(png()));
      expect((await through(back, format)).card).toEqual(back.card);
    }
  });

  test('a PNG has a picture that others can open, and only its own card', async () => {
    const jpeg = await sharp({ create: { width: 3, height: 2, channels: 3, background: 'red' } })
      .jpeg()
      .toBuffer();
    const write = (portrait, format) => writeCharacterFile({ card: v2(ann), portrait, assets: new Map() }, format);
    const size = async (file) => (await sharp(file).raw().toBuffer({ resolveWithObject: true })).info.width;
    expect(await size(await write(undefined, 'v3.png'))).toBe(400);
    const file = Buffer.from(await write(jpeg, 'v3.png'));
    expect([await size(file), file.includes('tEXtchara\0'), file.includes('tEXtccv3\0')]).toEqual([3, true, true]);
    expect(dataOf('a.png', await write(png([cardChunk('ccv3', v3({ name: 'Old' }))]), 'v2.png')).name).toBe('Ann');
    await expect(write(jpeg.subarray(0, 20), 'v2.png')).rejects.toMatchObject({ kind: 'input' });
  });
});

const folder = sharedData('cards');
describe.skipIf(!folder)('real cards (skipped without ../shared/data/cards)', () => {
  const open = (path) => read(path, readFileSync(join(folder, path)));
  const characters = [
    ['sillytavern/default_Seraphina.png', 'Seraphina', 4, 'png', 0],
    ['sillytavern-content/contest_Assistant_Gloria.png', 'Gloria, PA', 0, 'png', 0],
    ['sillytavern-content/default_CodingSensei.png', 'Coding Sensei', 0, 'png', 0],
    ['choral/Default-chan.png', 'Default-chan', 0, 'png', 0],
    ['chabeau/hypatia.png', 'Hypatia of Alexandria', 0, 'png', 0],
    ['chabeau/hypatia.json', 'Hypatia of Alexandria', 0, undefined, 0],
    ['chabeau/darwin.json', 'Charles Darwin', 0, undefined, 0],
    ['oobabooga/Assistant.yaml', 'AI', 0, undefined, 0],
    ['oobabooga/Example.yaml', 'Chiharu Yamada', 0, undefined, 0],
    ['oobabooga/Example.json', 'Chiharu Yamada', 0, undefined, 0],
    ['byaf/1.byaf', 'Test Bot', 1, 'jpg', 0],
    ['byaf/2.byaf', 'Test Bot', 1, 'jpg', 2],
    ['byaf/3.byaf', 'Test Bot', 1, 'jpg', 2],
  ];
  const books = [
    ['sillytavern/Eldoria.json', 4],
    ['sillytavern/Toaru.json', 18],
  ];

  test.each(characters)('%s', async (path, name, lore, portraitType, assetCount) => {
    const [bundle] = open(path).characters;
    const { data } = bundle.card;
    expect([data.name, data.character_book?.entries.length ?? 0, bundle.assets.size]).toEqual([name, lore, assetCount]);
    expect(data.description && data.first_mes).toBeTruthy();
    expect(bundle.portrait && imageType(bundle.portrait)).toBe(portraitType);
    for (const format of cardFormats) {
      const back = await through(bundle, format);
      expect(back.card).toMatchObject({ ...bundle.card, spec: back.card.spec, spec_version: back.card.spec_version });
      if (format === 'v2.json') continue;
      expect(filesOf(back)).toEqual(filesOf(bundle));
      if (portraitType === 'jpg' && format.endsWith('png')) expect(imageType(back.portrait)).toBe('png');
      else expect(hex(back.portrait) === hex(bundle.portrait)).toBe(true);
    }
  });

  test.each(books)('%s', (path, count) => {
    const { entries } = open(path).lorebook;
    expect(entries.filter(({ keys, content, enabled }) => keys.length > 0 && content && enabled)).toHaveLength(count);
  });

  test('the legacy Backyard card is refused by name, and no file is left out', () => {
    expect(() => open('byaf/v4.png')).toThrow(/v4\.png is a legacy Backyard/);
    const files = readdirSync(folder, { recursive: true }).filter((path) => /\.(?!txt)\w+$/.test(path));
    expect(files).toHaveLength(characters.length + books.length + 1);
  });
});
