import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { auroc } from '../../src-main/tuning/maths/ranking';
import { denies } from '../../src-main/tuning/reply-checks';
import { commandLine } from '../support/command-line';
import { fixture, readJson, scratchFolders, sharedData, sharedModels } from '../support/places';
import { writeTinyModel } from '../support/tiny-models';

const scratch = scratchFolders(afterAll);
const model = inject('model');
const rankingOf = (checks) => auroc(checks.map(({ label, score }) => ({ kind: label, score })));

describe('the main job, from the command line', () => {
  const home = scratch();
  cpSync(join(sharedModels, 'models.json'), join(home, 'models', 'models.json'));
  const offbook = commandLine(home);
  const gil = ['Gil Harrup', '--model', model.name];
  const queries = fixture('ferryman.queries.json');
  const conflict = 'Did you watch the football on television last night?';
  const say = (message, ...options) =>
    offbook.json('chat', ...gil, '--message', message, '--seed', '3', '--max-tokens', '24', ...options);
  let folder;

  beforeAll(async () => {
    const [{ id }] = await offbook.json('character', 'import', fixture('ferryman.card.json'));
    folder = join(home, 'workspace', 'characters', id);
  });

  it('adds a model that is present without doing anything', async () => {
    expect(await offbook.json('model', 'add', 'HuggingFaceTB/SmolLM2-135M-Instruct')).toEqual(model);
  });

  it('says what to do when there is no tuning yet, in one line', async () => {
    const { code, stderr } = await offbook.run(['chat', ...gil, '--message', 'hi']);
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/^Gil Harrup is not tuned .* Run "offbook tune" first\.\n$/),
    ]);
    expect((await offbook.run(['tune', ...gil, '--method', 'paper'])).stderr).toMatch(/needs about 25 answerable/);
  });

  it('gives a character with no queries a gate that ranks conflicts well above chance', async () => {
    expect(await offbook.json('tune', ...gil)).toMatchObject({ test: null, refined: false, bank: { used: 33 } });
    const checks = await offbook.json('check', ...gil, '--file', queries);
    expect(checks).toHaveLength(68);
    expect(rankingOf(checks)).toBeGreaterThan(0.7);
  });

  it('tunes on its queries, and decides by the threshold', async () => {
    await offbook.json('queries', 'import', gil[0], queries);
    expect((await offbook.run(['check', ...gil, '--file', queries])).stderr).toMatch(/have changed since this tuning/);
    const { threshold, test, stale } = await offbook.json(
      'tune',
      ...gil,
      '--search-seconds',
      '8',
      '--false-alarms',
      '20%',
    );
    expect([test.queries > 8, stale]).toEqual([true, false]);
    const checks = await offbook.json('check', ...gil, '--file', queries);
    expect(checks.map(({ fired }) => fired)).toEqual(checks.map(({ score }) => score > threshold));
    expect(new Set(checks.map(({ fired }) => fired)).size).toBe(2);
    const { question, score } = checks.find(({ label }) => label === 'setting');
    expect(Math.abs((await say(question)).score - score)).toBeLessThan(0.1);
  });

  it('gives the plain reply when the gate is shut, and a rejection when it fires', async () => {
    const plain = await say(conflict, '--plain');
    await offbook.json('adjust', ...gil, '--threshold', '99');
    expect(await say(conflict)).toMatchObject({ reply: plain.reply, fired: false, threshold: 99 });
    await offbook.json('adjust', ...gil, '--threshold=-99');
    const tuned = await say(conflict);
    expect([tuned.fired, denies(tuned.reply), tuned.reply === plain.reply]).toEqual([true, true, false]);
  });

  it("starts a rejection with the author's words, and keeps the author's settings through retuning", async () => {
    const { kind } = await say(conflict);
    await offbook.json(
      'adjust',
      ...gil,
      '--opening',
      `${kind}=Bilge and nonsense!`,
      '--strength',
      '0.5',
      '--false-alarms',
      '90%',
    );
    expect(await offbook.json('tune', ...gil)).toMatchObject({ strength: 0.5, falseAlarms: 0.9 });
    expect((await say(conflict)).reply).toMatch(/^Bilge and nonsense!/);
  });

  it('obeys a pin at once, and reports where the gate alone disagrees', async () => {
    await offbook.json('pin', 'add', gil[0], conflict, '--kind', 'answerable');
    expect(await say(conflict.toUpperCase())).toMatchObject({ fired: false, pinned: true });
    expect(await offbook.run(['pin', 'test', ...gil])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(conflict),
    });
    await offbook.json('pin', 'add', gil[0], conflict, '--kind', 'setting');
    expect((await offbook.run(['pin', 'test', ...gil])).code).toBe(0);
    await offbook.json('pin', 'remove', gil[0], conflict);
  });

  it("steers with the paper's method too, and uses the tuning made last", async () => {
    const { threshold, gate } = await offbook.json('tune', ...gil, '--method', 'paper');
    expect(gate.layers).toHaveLength(1);
    const checks = await offbook.json('check', ...gil, '--file', queries);
    expect(checks[0]).toMatchObject({ threshold, kind: null });
    expect(rankingOf(checks.filter(({ label }) => label === 'answerable' || label === 'setting'))).toBeGreaterThan(0.7);
    await offbook.json('adjust', ...gil, '--threshold=-1');
    expect((await say(conflict)).reply).not.toBe((await say(conflict, '--plain')).reply);
  });

  it('lends a tuning to another character, with a new threshold and the figures to compare', async () => {
    const [{ id }] = await offbook.json('character', 'import', fixture('../resources/bank/mixed-hobrag.card.json'));
    await offbook.json('queries', 'import', id, fixture('../resources/bank/mixed-hobrag.queries.json'));
    const source = await offbook.json('adjust', ...gil, '--method', 'full');
    const borrowed = await offbook.json('transfer', id, '--model', model.id, '--from', gil[0], '--method', 'full');
    expect(borrowed).toMatchObject({
      vectors: source.vectors,
      falseAlarms: 0.05,
      transfer: { character: gil[0], sourceAuroc: source.test.gate.auroc },
    });
    expect(borrowed.test.queries).not.toBe(source.test.queries);
  });

  it('never uses a tuning on a model that it was not made for', async () => {
    const other = await offbook.json('model', 'add', await writeTinyModel(join(scratch(), 'tiny.gguf'), 'qwen3'));
    cpSync(join(folder, 'tunings', model.id), join(folder, 'tunings', other.id), { recursive: true });
    expect((await offbook.run(['chat', gil[0], '--model', other.id, '--message', 'hi'])).stderr).toMatch(
      /was made for SmolLM2/,
    );
    rmSync(join(folder, 'tunings', other.id), { recursive: true });
    expect((await offbook.run(['transfer', gil[0], '--model', other.id, '--from-model', model.id])).stderr).toMatch(
      /differ in shape/,
    );
  });

  it('keeps machine paths out of the workspace, and marks a tuning stale when the card is edited', async () => {
    const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.json'));
    expect(files.length).toBeGreaterThan(3);
    for (const name of files) expect(readFileSync(join(folder, name), 'utf8')).not.toMatch(/\.gguf|offbook-/);

    const run = () => offbook.run(['chat', ...gil, '--message', 'hi', '--max-tokens', '1']);
    expect((await run()).stderr).not.toMatch(/have changed/);
    const stored = readJson(join(folder, 'character.json'));
    stored.card.data.description += ' He hums.';
    writeFileSync(join(folder, 'character.json'), JSON.stringify(stored));
    expect((await run()).stderr).toMatch(/have changed/);
  });
});

it("tunes smith, in RoleRef's file shape", async ({ skip }) => {
  const sets = sharedData('conflict-sets');
  skip(!sets, 'the shared conflict sets are absent');
  const offbook = commandLine(scratch(), sharedModels);
  const [{ id }] = await offbook.json('character', 'import', join(sets, 'smith.card.json'));
  expect(await offbook.json('queries', 'import', id, join(sets, 'smith.queries.json'))).toMatchObject({ added: 190 });
  const { test } = await offbook.json('tune', id, '--model', model.id, '--search-seconds', '0');
  expect(test.gate.auroc).toBeGreaterThan(test.length.auroc);
});
