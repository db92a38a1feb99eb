import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { characterFromCard } from '../../src-main/characters/character';
import { beforeStops } from '../../src-main/characters/speech';
import { readMessages } from '../../src-main/game/messages';
import { readReplyShape } from '../../src-main/game/reply-shape';
import { readTurnLog } from '../../src-main/game/turn-log';
import { readControlVector, writeControlVector } from '../../src-main/packs/control-vectors';
import { publicCard } from '../../src-main/packs/public-card';
import { partsFor } from '../../src-main/packs/runtime/parts';
import { packageRoot } from '../../src-main/store/locations';
import { appWithGil, fileAt, fileWith } from '../support/app';
import { fixture, readJson, scratchFolders } from '../support/places';
import { randomFloats } from '../support/random';

const scratch = scratchFolders(afterAll);
const clearError = expect.objectContaining({ kind: 'input' });
const said = (role, content) => ({ role, content });

describe("a game's messages", () => {
  it('lose no text, in whatever order they come', () => {
    const roles = fc.array(fc.constantFrom('system', 'user', 'assistant'));
    fc.assert(
      fc.property(roles, (earlier) => {
        const messages = [...earlier, 'user'].map((role, n) => said(role, `<${n}>`));
        const { history, message, game } = readMessages(messages);
        const players = [...history.map((past) => past.message), message].join('').match(/<\d+>/g);
        expect(players).toEqual(messages.filter(({ role }) => role === 'user').map(({ content }) => content));
        expect(JSON.stringify([history, message, game]).match(/<\d+>/g)).toHaveLength(messages.length);
      }),
    );
  });

  it('keep only the latest of the states that a game posts on every turn', () => {
    const turns = Array.from({ length: 500 }, (_, n) => [
      said('system', `You have ${n} coins.`),
      said('user', 'Hi.'),
      said('assistant', 'Ho.'),
    ]);
    const { passing } = readMessages([...turns.flat(), said('system', 'x'.repeat(990)), said('user', 'Well?')]).game;
    expect(passing).toBe('x'.repeat(990));
  });

  it("drop a plug-in's stock system text, and the JSON around an earlier line", () => {
    const messages = [
      said('system', 'You are a helpful assistant.\n\nIt rains.'),
      said('user', 'Hi.'),
      said('assistant', '{"line":"Ho.","mood":1}'),
      said('user', 'Well?'),
    ];
    expect(readMessages(messages)).toEqual({
      game: { lasting: 'It rains.', passing: '' },
      history: [{ message: 'Hi.', reply: 'Ho.' }],
      message: 'Well?',
    });
  });
});

it('never takes back streamed text because of a stop sequence', () => {
  const text = (options) => fc.string({ unit: fc.constantFrom('a', 'b'), ...options });
  fc.assert(
    fc.property(text(), fc.array(text({ minLength: 1, maxLength: 3 })), (whole, stops) => {
      const final = beforeStops(whole, stops, true);
      expect(final.length).toBe(
        Math.min(whole.length, ...stops.map((stop) => whole.indexOf(stop)).filter((at) => at >= 0)),
      );
      for (let end = 0; end <= whole.length; end++)
        expect(final.startsWith(beforeStops(whole.slice(0, end), stops, false))).toBe(true);
    }),
  );
});

describe("a reply's schema", () => {
  const line = { type: 'string' };

  it('is read as schema libraries write it', () => {
    const schema = z.toJSONSchema(
      z.object({
        thought: z.string(),
        Text: z.string().max(50),
        gold: z.int().min(0).max(2),
        count: z.int(),
        item: z.string().nullable(),
      }),
    );
    const short = { type: 'string', minLength: 0, maxLength: 80 };
    expect(readReplyShape(schema)).toEqual({
      spoken: 'Text',
      longestLine: 50,
      fields: {
        type: 'object',
        properties: {
          thought: short,
          gold: { enum: [0, 1, 2] },
          count: { type: 'integer' },
          item: { oneOf: [short, { type: 'null' }] },
        },
      },
    });
    const referring = {
      $defs: { Mood: { enum: ['glad'] } },
      properties: { words: line, mood: { $ref: '#/$defs/Mood' } },
    };
    expect(readReplyShape(referring)).toMatchObject({
      spoken: 'words',
      fields: { properties: { mood: { enum: ['glad'] } } },
    });
  });

  it('keeps a number within its bounds', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: -999, max: 999 }),
        fc.nat(999),
        fc.constantFrom('integer', 'number'),
        (minimum, range, type) => {
          const values = readReplyShape({ properties: { line, n: { type, minimum, maximum: minimum + range } } }).fields
            .properties.n.enum;
          expect([Math.min(...values), Math.max(...values)].map((value) => value + 0)).toEqual([
            minimum,
            minimum + range,
          ]);
        },
      ),
    );
  });

  it.each([[{ $ref: '#' }], [{ type: 'string', pattern: 'a+' }], [{ $ref: '#/nowhere' }], [{ type: 'colour' }]])(
    'is refused with %j in it',
    (other) => {
      expect(() => readReplyShape({ properties: { line, other } })).toThrow(clearError);
    },
  );
});

describe('a control vector', () => {
  const model = { name: 'Tiny', hash: 'a', architecture: 'llama', layers: 6, width: 8 };
  const write = (layers) => {
    const steering = { layers, vectors: randomFloats(1)(layers.length * 8, 1) };
    return writeControlVector(steering, model, { title: 'Gil', format: 'gguf' }).then((file) => ({ steering, file }));
  };

  it('is read back as it was written', () =>
    fc.assert(
      fc.asyncProperty(fc.subarray([1, 2, 3, 4, 5], { minLength: 1 }), async (layers) => {
        const { steering, file } = await write(layers);
        expect(await readControlVector(file, model)).toEqual(steering);
      }),
      { numRuns: 20 },
    ));

  it('is read as repeng writes it', async () => {
    const { layers, vectors } = await readControlVector(fileAt(fixture('games/repeng.gguf')), model);
    expect([layers, vectors[0], vectors[8], vectors.at(-1)]).toEqual([[3, 4, 5], 3, 4, 5.875]);
  });

  it('is refused for another model, and with layer 0', async () => {
    const { file } = await write([2, 5]);
    for (const other of [{ width: 16 }, { layers: 5 }, { hash: 'b' }])
      await expect(readControlVector(file, { ...model, ...other })).rejects.toThrow(/another model/);
    await expect(readControlVector((await write([0, 1])).file, model)).rejects.toThrow(/layer 0/);
  });

  it('is read or clearly refused, whatever is cut off or changed', async () => {
    const bytes = Buffer.from((await write([2, 5])).file.base64, 'base64');
    const place = fc.nat(bytes.length - 1);
    await fc.assert(
      fc.asyncProperty(place, place, fc.nat(255), async (length, at, value) => {
        await expect(readControlVector(fileWith('cut.gguf', bytes.subarray(0, length)), model)).rejects.toEqual(
          clearError,
        );
        await readControlVector(fileWith('odd.gguf', bytes.with(at, value)), model).catch((error) =>
          expect(error).toEqual(clearError),
        );
      }),
    );
  });
});

it("a pack's card plays as the author's does", () => {
  const card = readJson(join(packageRoot, 'resources/sample/character.json'));
  const extensions = {
    position: 0,
    selectiveLogic: 2,
    case_sensitive: true,
    match_whole_words: true,
    scan_depth: 5,
    exclude_recursion: true,
    prevent_recursion: true,
  };
  const entry = {
    keys: ['a'],
    secondary_keys: ['b'],
    selective: true,
    use_regex: true,
    priority: 3,
    position: 'before_char',
    content: '{{pick:x,y}}',
    extensions,
  };
  card.data.character_book = {
    scan_depth: 4,
    token_budget: 99,
    recursive_scanning: true,
    entries: [entry, { constant: true, content: 'Always.' }, ...card.data.character_book.entries],
  };
  expect(characterFromCard('', publicCard(card))).toEqual(characterFromCard('', card));
});

it('reads a turn log with Windows line ends and a line cut short', () => {
  const gate = { score: 1, threshold: 0, fired: true, kind: 'fact', pinned: false };
  const line = JSON.stringify({
    time: '2026-01-01T00:00:00Z',
    pack: 'p',
    character: { id: 'g', name: 'Gil' },
    turn: { message: 'Hi.' },
    gate,
    reply: 'No.',
  });
  const turns = readTurnLog(fileWith('log', `\uFEFF${line}\r\n${line.slice(0, line.indexOf('}') + 1)}\r\n\r\n${line}`));
  expect(turns.map((turn) => turn.line)).toEqual([1, 4]);
  expect(() => readTurnLog(fileWith('log', 'Hello.'))).toThrow(/holds no turns/);
});

it('opens a pack of format 1 whole', async () => {
  const { call } = await appWithGil(scratch());
  const { characters, model } = await call('packs.import', { folder: fixture('games/pack-1') });
  const character = characters[0].id;
  const [packed] = readJson(fixture('games/pack-1/pack.json')).characters;
  expect(model).toEqual({ id: null, name: 'SmolLM2-135M-Instruct-Q8_0' });
  expect(await call('characters.card', { character })).toEqual(packed.card);
  expect(await call('pins.list', { character })).toMatchObject(packed.pins);
  // A second import finds the tuning that the first one saved.
  expect((await call('packs.import', { folder: fixture('games/pack-1/pack.json') })).characters).toEqual(characters);
});

it.each(['windows', 'macos', 'macos-intel', 'linux'])(
  "%s's native parts are of the installed versions",
  async (platform) => {
    const titles = (await partsFor(platform)).map(({ title }) => title).join('\n');
    for (const name of ['koffi', 'node-llama-cpp']) {
      const { version } = readJson(join(packageRoot, 'node_modules', name, 'package.json'));
      expect(new Set([...titles.matchAll(new RegExp(`${name}\\S* (.*)`, 'g'))].map((match) => match[1]))).toEqual(
        new Set([version]),
      );
    }
  },
);
