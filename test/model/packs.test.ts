import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { Engine } from '../../src-main/engine/engine';
import { readControlVector } from '../../src-main/packs/control-vectors';
import { readFloats } from '../../src-main/store/files';
import { cosine } from '../../src-main/tuning/maths/vectors';
import { fileAt } from '../support/app';
import { openStudio } from '../support/browser';
import { commandLine } from '../support/command-line';
import { conversation } from '../support/engine';
import { conflict, goodMessage, serve, tunedCast, user } from '../support/game';
import { llamaServer, llamaTool } from '../support/llama-cpp';
import { fixture, readJson, scratchFolders, sharedModels } from '../support/places';

const model = inject('model');
const scratch = scratchFolders(afterAll);
const home = scratch();
const gil = ['Gil Harrup', '--model', model.id];
const retune = () => offbook.json('tune', ...gil, '--search-seconds', '0');
const failure = async (...args) => {
  const { code, stderr } = await offbook.run(args);
  expect(code).toBe(1);
  return stderr.trim().split('\n').at(-1);
};
let offbook;

beforeAll(async () => void (offbook = await tunedCast(home, model, ['Gil Harrup'])));

describe('a plain vector', () => {
  it("shifts llama-server's next-token probabilities as it shifts ours", async ({ skip }) => {
    const [gguf, raw] = [join(home, 'setting.gguf'), join(home, 'setting.f32')];
    await offbook.json('adjust', ...gil, '--strength', '2');
    for (const to of [gguf, raw]) await offbook.json('vector', 'export', ...gil, '--kind', 'setting', '--to', to);
    expect(readFileSync(gguf, 'latin1')).toContain('Always on');
    const engine = new Engine(model.path);
    onTestFinished(() => engine.close());
    const [prompt] = await engine.request('encode', [conversation('You are Gil, a ferryman.', conflict)]);
    // The raw floats are what llama.cpp's C call takes: a row for every layer from 1 on.
    const steering = {
      layers: Array.from({ length: model.layers - 1 }, (_, n) => n + 1),
      vectors: await readFloats(raw),
    };
    const ours = async (input) => {
      const [logits] = await engine.request('logits', { prompts: [prompt], ...input });
      const total = Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));
      return logits.map((logit) => logit - total);
    };
    const theirs = async (...options) => {
      const url = await llamaServer(skip, model, '-c', '512', ...options);
      const body = JSON.stringify({ prompt: prompt.tokens, n_predict: 1, n_probs: 2000, temperature: 0 });
      const {
        completion_probabilities: [{ top_logprobs }],
      } = await (await fetch(`${url}/completion`, { method: 'POST', body })).json();
      return new Map(top_logprobs.map(({ id, logprob }) => [id, logprob]));
    };
    const [plain, steered] = [await ours({}), await ours({ steering, steersPrompt: true })];
    const [theirPlain, theirSteered] = [await theirs(), await theirs('--control-vector', gguf)];
    const tokens = [...theirSteered.keys()].filter((token) => theirPlain.has(token)).slice(0, 100);
    const ourShift = Float32Array.from(tokens, (token) => steered[token] - plain[token]);
    const theirShift = Float32Array.from(tokens, (token) => theirSteered.get(token) - theirPlain.get(token));
    expect(Math.max(...theirShift)).toBeGreaterThan(2);
    expect(cosine(ourShift, theirShift)).toBeGreaterThan(0.98);
    expect(Math.hypot(...ourShift) / Math.hypot(...theirShift)).toBeCloseTo(1, 0.7);
  });

  it('comes in from llama-cvector-generator, goes out the same, and is gone after retuning', async ({ skip }) => {
    const [positive, negative, made, again] = ['yes.txt', 'no.txt', 'made.gguf', 'again.gguf'].map((name) =>
      join(home, name),
    );
    writeFileSync(positive, 'No, never. I refuse\nThat is not true at all');
    writeFileSync(negative, 'Yes, gladly. I agree\nThat is quite right of you');
    const options = [
      '-m',
      model.path,
      '--positive-file',
      positive,
      '--negative-file',
      negative,
      '--method',
      'mean',
      '-t',
      '1',
      '-o',
      made,
    ];
    execFileSync(llamaTool(skip, 'llama-cvector-generator'), options, { stdio: 'ignore' });
    expect((await offbook.json('vector', 'import', ...gil, made)).layers).toHaveLength(model.layers - 1);
    await offbook.json('vector', 'export', ...gil, '--to', again);
    expect(await readControlVector(fileAt(again), model)).toEqual(await readControlVector(fileAt(made), model));
    expect((await offbook.json('chat', ...gil, '--message', conflict)).fired).toBe(true);
    const { importedDirection, recipe, directionLayers } = await retune();
    expect([importedDirection, recipe.layers.every((layer) => directionLayers.includes(layer))]).toEqual([
      undefined,
      true,
    ]);
  });
});

describe('a pack', () => {
  const pack = join(home, 'pack');
  const exporting = ['export', ...gil, '--to', pack];

  it('is not written for an untuned character, a stale tuning or a failing pin', async () => {
    expect(await failure('export', 'Wenna Tolliver', ...gil, '--to', pack)).toMatch(/Wenna Tolliver is not tuned/);
    await offbook.json('pin', 'add', 'Gil Harrup', goodMessage, '--kind', 'absent');
    expect(await failure(...exporting)).toMatch(/Gil Harrup is stale/);
    await retune();
    await offbook.json('adjust', ...gil, '--threshold', '0.3', '--opening', 'absent=Not I.');
    expect(await failure(...exporting)).toMatch(/gets "Good morning to you." wrong/);
    expect(existsSync(pack)).toBe(false);
  });

  it("holds nothing of the author's machine, notes or queries", async () => {
    const card = readJson(fixture('ferryman.card.json'));
    const entries = [...card.data.character_book.entries, { content: 'CANARY', enabled: false }];
    Object.assign(card.data, {
      creator_notes: 'CANARY',
      description: `${card.data.description}{{// CANARY for {{user}} }}`,
      extensions: { key: 'CANARY' },
      character_book: { entries: entries.map((entry) => ({ ...entry, comment: 'CANARY' })) },
    });
    writeFileSync(join(home, 'card.json'), JSON.stringify(card));
    await offbook.json('character', 'import', join(home, 'card.json'), '--replace', 'Gil Harrup');
    await offbook.json('queries', 'import', 'Gil Harrup', fixture('ferryman.queries.json'));
    await retune();
    const { files } = await offbook.json(...exporting, '--allow-failing-pins');
    expect(files.every(existsSync)).toBe(true);
    const text = readFileSync(join(pack, 'pack.json'), 'utf8');
    const queries = await offbook.json('queries', 'list', 'Gil Harrup');
    for (const secret of [
      'CANARY',
      (await offbook.json('pin', 'list', 'Gil Harrup'))[0].question,
      home,
      sharedModels,
      ...queries.map(({ question }) => question).filter(({ length }) => length > 30),
    ]) {
      expect(text).not.toContain(secret);
    }
  });

  it('overwrites nothing but an earlier pack', async () => {
    const game = scratch();
    mkdirSync(join(game, 'server'));
    expect(await failure('export', ...gil, '--to', game)).toMatch(/holds "server", which is no part of a pack/);
    writeFileSync(join(game, 'pack.json'), '{"mine": true}');
    expect(await failure('export', ...gil, '--to', game)).toMatch(/empty folder/);
    expect(readdirSync(game)).toEqual(['pack.json', 'server']);
    writeFileSync(join(pack, readJson(join(pack, 'pack.json')).model.file), 'mine');
    expect(await failure(...exporting, '--allow-failing-pins', '--with-model')).toMatch(/is another model/);
  });

  it('comes back into another workspace with the same decisions, and into its own without harm', async () => {
    const other = commandLine(scratch(), sharedModels);
    const messages = join(home, 'messages.json');
    writeFileSync(
      messages,
      JSON.stringify([goodMessage, conflict, 'Is the river high?'].map((question) => ({ question }))),
    );
    const { characters } = await other.json('import', pack);
    const original = await offbook.json('check', ...gil, '--file', messages);
    expect(await other.json('check', ...gil, '--file', messages)).toEqual(
      original.map((one) => ({ ...one, score: expect.closeTo(one.score, 0.7) })),
    );
    expect((await other.json('chat', ...gil, '--message', goodMessage)).reply).toMatch(/^Not I\./);
    expect((await other.json('import', pack)).characters).toEqual(characters);
    await other.json('export', ...gil, '--to', join(scratch(), 'again'), '--allow-failing-pins');

    const [own] = (await offbook.json('import', pack)).characters;
    expect(own.id).toBe(readJson(join(pack, 'pack.json')).characters[0].id);
    await other.json('adjust', ...gil, '--threshold', '5');
    expect((await other.json('import', pack)).characters[0].id).not.toBe(characters[0].id);
    expect((await other.json('adjust', characters[0].id, '--model', model.id)).threshold).toBe(5);
  });
});

it('is exported in the studio, and its log replays there', async ({ skip }) => {
  const studioHome = scratch();
  const [pack, log] = [join(studioHome, 'pack'), join(studioHome, 'turns.log')];
  const { offbook: cli, page, errors, button } = await openStudio(studioHome, skip);
  await button('Export').click();
  await button('Tune Wenna Tolliver first').waitFor();
  await cli.json('tune', 'Wenna Tolliver', '--model', model.id, '--method', 'paper');
  await page.reload();
  await page.getByLabel('Folder', { exact: true }).fill(`"${pack}"`);
  await button('Export the pack').click();
  await page.getByText('The pack is ready').waitFor({ timeout: 60_000 });

  const server = await serve(pack, ['--log', log]);
  onTestFinished(server.stop);
  const messages = [
    user(goodMessage),
    { role: 'assistant', content: 'Morning, duck.' },
    user('Is <b>that</b> a goat?'),
  ];
  const { gate } = await (await server.post('/v1/chat/completions', { messages, max_tokens: 6 })).json();
  await server.stop();

  await button('Chat').click();
  const choosing = page.waitForEvent('filechooser');
  await button('Open a game’s log…').click();
  await (await choosing).setFiles(log);
  await page.getByRole('button', { name: /Is <b>that<\/b> a goat\?/ }).click();
  await page.getByText(`In the game the gate ${gate.fired ? 'fired' : 'stayed shut'}`).waitFor();
  await page.getByRole('button', { name: /^This (was fine|should be refused)$/ }).click();
  await button('Retune').waitFor();
  expect(await page.locator('.message').allInnerTexts()).toEqual([goodMessage, 'Is <b>that</b> a goat?']);
  expect(await cli.json('pin', 'list', 'Wenna Tolliver')).toMatchObject([{ question: 'Is <b>that</b> a goat?' }]);
  expect(errors).toEqual([]);
});
