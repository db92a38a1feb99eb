import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { findArm, outcomesOf } from '../../src-main/contract/scores';
import { Engine } from '../../src-main/engine/engine';
import { createApp } from '../../src-main/hosts/app';
import { readControlVector } from '../../src-main/packs/control-vectors';
import { ExamRoom } from '../../src-main/roles/exam-room';
import { packageRoot } from '../../src-main/store/locations';
import { ResultCache } from '../../src-main/store/result-cache';
import { fileAt } from '../support/app';
import { openStudio } from '../support/browser';
import { commandLine } from '../support/command-line';
import { conflict, goodMessage, refusal, serve, tunedCast, user } from '../support/game';
import { readJson, scratchFolders, sharedModels } from '../support/places';

const model = inject('model');
const scratch = scratchFolders(afterAll);
const home = scratch();
const on = ['--model', model.id];
const [promptFile, quizFile] = [join(home, 'prompts.txt'), join(home, 'sums.csv')];
const { roles: paperRoles } = readJson(join(packageRoot, 'resources/roles/personas.json'));
const promptsOf = (role) =>
  paperRoles
    .find(({ name }) => name === role)
    .personas.map((persona) => `Describe the work of ${persona.replace(/^An? /, 'a ')}.`);
const dental = /\b(dent|teeth|tooth|oral|gum)/i;
const say = (message) =>
  offbook.json(
    'chat',
    'Gil Harrup',
    ...on,
    '--message',
    message,
    '--temperature',
    '0',
    '--seed',
    '0',
    '--max-tokens',
    '32',
  );
let offbook, built;

beforeAll(async () => {
  offbook = await tunedCast(home, model, ['Gil Harrup']);
  writeFileSync(promptFile, promptsOf('dentist').join('\n'));
  writeFileSync(
    quizFile,
    ['question,A,B,answer', ...Array.from({ length: 18 }, (_, n) => `${n} + 1?,${n + 1},${n},A`)].join('\n'),
  );
  built = await offbook.json('role', 'build', 'Dentist', ...on, '--prompts', promptFile);
});

it('picks a layer and a coefficient with no quiz', async () => {
  expect(built).toMatchObject({ id: expect.stringMatching(/^dentist/), pick: { position: 0 } });
  expect((await offbook.json('role', 'search', 'dentist', ...on)).pick).toEqual(built.pick);
  expect((await offbook.json('role', 'pick', 'dentist', ...on, '--layer', '3')).pick).toEqual({
    ...built.pick,
    layer: 3,
  });
  expect((await offbook.json('role', 'pick', 'dentist', ...on, '--reset')).pick).toEqual(built.pick);
});

it("reads an answer off the letters' logits", async () => {
  const engine = new Engine(model.path);
  onTestFinished(() => engine.close());
  const room = new ExamRoom({ engine, record: model, cache: new ResultCache(scratch()) }, new AbortController().signal);
  const sheet = await room.print(
    [0, 1, 2].map((answer) => ({ text: 'Which is a fruit?', options: ['Oak', 'Plum', 'Iron'], answer })),
  );
  const [logits] = await engine.request('logits', { prompts: [sheet[0].prompt] });
  const weights = (await engine.request('tokenise', ' A B C')).map((token) => Math.exp(logits[token]));
  const total = weights.reduce((sum, weight) => sum + weight);
  // The prompt leads the model to a letter, and not to a sentence.
  expect(total / logits.reduce((sum, logit) => sum + Math.exp(logit), 0)).toBeGreaterThan(0.2);
  expect((await room.sit(sheet, {})).map(({ chance }) => chance)).toEqual(
    weights.map((weight) => expect.closeTo(weight / total, 1)),
  );
  const decoded = await engine.request('decodedTokens');
  await room.sit(sheet, {});
  expect(await engine.request('decodedTokens')).toBe(decoded);
});

it('searches a quiz, reports on its other half, and explains the pick', async () => {
  const { search, pick } = await offbook.json('role', 'search', 'dentist', ...on, '--quiz', quizFile);
  expect(search).toMatchObject({ category: 'sums', questions: 9, results: [{ category: 'sums', questions: 9 }] });
  expect([search.tokens.grid / search.tokens.used > 20, pick]).toEqual([true, built.pick]);
  const { scope } = await offbook.json('role', 'scope', 'dentist', ...on, '--limit', '1');
  expect([dental.test(scope.plain), dental.test(scope.explanations[0].text)]).toEqual([false, true]);
  expect([scope.exam.passed, scope.explanations[0].shows]).toEqual([true, true]);
  expect((await offbook.run(['role', 'analyse', ...on])).stdout).toMatch(/Quiz pick added +sums\nDentist +[+−\d]/);
});

it('changes replies and no gate score, and travels in a pack and as a control vector', async () => {
  const asked = 'What is your work?';
  const before = await say(asked);
  // The default is gentle, and the trade has to show in this one reply to be followed into a pack.
  await offbook.json('role', 'pick', 'dentist', ...on, '--coefficient', String(built.pick.coefficient * 1.6));
  await offbook.json('role', 'give', 'Gil Harrup', 'dentist', '--strength', '2');
  const after = await say(asked);
  expect([dental.test(before.reply), dental.test(after.reply), after.score]).toEqual([false, true, before.score]);
  expect(await say(conflict)).toMatchObject({ fired: true, reply: expect.stringMatching(refusal) });
  expect((await offbook.run(['role', 'delete', 'dentist'])).stderr).toMatch(/Gil Harrup has the role/);

  const pack = join(home, 'pack');
  await offbook.json('export', 'Gil Harrup', ...on, '--to', pack);
  const server = await serve(pack, ['--model', model.path]);
  onTestFinished(server.stop);
  const { choices } = await (
    await server.post('/v1/chat/completions', { messages: [user(asked)], temperature: 0, max_tokens: 32 })
  ).json();
  expect(choices[0].message.content).toMatch(dental);
  await server.stop();

  const other = commandLine(scratch(), sharedModels);
  await other.json('import', pack);
  const [first, second] = [join(home, 'first.gguf'), join(home, 'second.gguf')];
  await offbook.json('role', 'export', 'dentist', ...on, '--to', first);
  await other.json('role', 'import', 'again', first, ...on);
  for (const role of ['again', 'dentist']) {
    await other.json('role', 'export', role, ...on, '--to', second);
    expect(await readControlVector(fileAt(second), model)).toEqual(await readControlVector(fileAt(first), model));
  }
  expect(
    (await other.json('chat', 'Gil Harrup', ...on, '--message', asked, '--temperature', '0', '--max-tokens', '32'))
      .reply,
  ).toMatch(dental);
  await offbook.json('role', 'take', 'Gil Harrup', 'dentist');
  expect((await say(asked)).reply).toBe(before.reply);
});

it('is in the tuned arm of a run, which goes stale when its slider moves', async () => {
  const queries = Array.from({ length: 10 }, (_, n) => ({
    kind: 'answerable',
    question: `What is your work on day ${'one two three four five six seven eight nine ten'.split(' ')[n]}?`,
  }));
  writeFileSync(join(home, 'queries.json'), JSON.stringify(queries));
  await offbook.json('queries', 'import', 'Gil Harrup', join(home, 'queries.json'));
  await offbook.json('role', 'give', 'Gil Harrup', 'dentist', '--strength', '2');
  const { call, close } = createApp({
    workspace: join(home, 'workspace'),
    cache: join(home, 'cache'),
    models: sharedModels,
  });
  onTestFinished(close);
  const run = await call('evaluation.run', { character: 'Gil Harrup', model: model.id, limit: 1 });
  const said = (name) => outcomesOf(run, findArm(run, name))(99)[0].reply.text;
  expect([said('tuned') === said('roles'), said('tuned') === said('profile'), run.stale]).toEqual([true, false, false]);
  await offbook.json('role', 'take', 'Gil Harrup', 'dentist');
  expect((await offbook.run(['scores', 'show', 'Gil Harrup'])).stdout).toMatch(/have changed since/);
});

it('is made, given and tried in the studio', async ({ skip }) => {
  const { page, errors, button } = await openStudio(home, skip);
  await page.getByRole('button', { name: /Gil Harrup/ }).click();
  await button('Roles').click();
  await page.getByLabel('Occupation').fill('<b>surgeon</b>');
  await page.getByText('Other ways to make it').click();
  const choosing = page.waitForEvent('filechooser');
  await button('From a file of prompts…').click();
  await (
    await choosing
  ).setFiles({
    name: 'p.json',
    mimeType: 'application/json',
    buffer: Buffer.from(JSON.stringify(promptsOf('surgeon'))),
  });
  await page.getByRole('heading', { name: '<b>surgeon</b>' }).waitFor({ timeout: 120_000 });
  await button('Research').click();
  await page.getByRole('table', { name: 'Similarity' }).waitFor();
  await button('Role').click();
  await button('Give it to Gil Harrup').click();
  await button('Try it in chat').click();
  await page.getByRole('slider', { name: 'Strength of <b>surgeon</b>' }).fill('1.8');
  await page.getByLabel('Message', { exact: true }).fill(goodMessage);
  await button('Send').click();
  await button('Stop').waitFor({ state: 'detached', timeout: 60_000 });
  const replies = await page.locator('.reply').allInnerTexts();
  expect([replies.length, new Set(replies).size]).toEqual([2, 2]);
  const [{ id }] = (await offbook.json('character', 'list')).filter(({ name }) => name === 'Gil Harrup');
  expect(JSON.parse(readFileSync(join(home, 'workspace/characters', id, 'roles.json'), 'utf8')).roles).toMatchObject([
    { strength: 1.8 },
  ]);
  expect(errors).toEqual([]);
});
