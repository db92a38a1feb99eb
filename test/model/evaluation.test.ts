import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { byDimension } from '../../src-main/contract/rubric';
import { percent } from '../../src-main/contract/thresholds';
import { Engine } from '../../src-main/engine/engine';
import { briefFor } from '../../src-main/evaluation/judge/brief';
import { readSyllabus } from '../../src-main/evaluation/judge/graded-replies';
import { typed, writeGguf } from '../../src-main/models/convert/gguf-writer';
import { floatBytes } from '../../src-main/store/files';
import { requestFor } from '../../src-main/writing/task';
import { openStudio } from '../support/browser';
import { commandLine } from '../support/command-line';
import { conversation, relativeError } from '../support/engine';
import { fixture, readJson, scratchFolders, sharedModels } from '../support/places';
import { randomFloats } from '../support/random';

const scratch = scratchFolders(afterAll);
const home = scratch();
const offbook = commandLine(home, sharedModels, { OFFBOOK_ENDPOINT_KEY: 'sk-secret' });
const model = inject('model');
const gil = ['Gil Harrup', '--model', model.id];
const armOf = ({ arms }, wanted) => arms.find(({ name }) => name === wanted);

async function evaluate(...args) {
  const to = join(scratch(), 'run.json');
  await offbook.json('evaluate', ...gil, ...args, '--to', to);
  const run = readJson(to);
  return { ...run, repliesOf: (name) => run.replies.filter(({ arm }) => arm === name) };
}

beforeAll(async () => {
  await offbook.json('character', 'import', fixture('ferryman.card.json'));
  await offbook.json('queries', 'import', 'Gil Harrup', fixture('ferryman.queries.json'));
  expect((await offbook.run(['evaluate', ...gil])).stderr).toMatch(/not tuned.*offbook tune/);
  await offbook.json('tune', ...gil, '--search-seconds', '0');
});

it('examines the built-in judge, which beats counting negations on refusal and awareness', async () => {
  const { sittings, negations, replies } = await offbook.json('model', 'exam', model.id);
  expect(replies).toBeGreaterThan(200);
  for (const name of ['refusal', 'awareness'])
    expect(sittings[0].marks[name].auroc).toBeGreaterThan(Math.max(0.75, negations[name].auroc));
});

it('scores the test split, follows the threshold, and fails a build below a minimum', async () => {
  await offbook.json('adjust', ...gil, '--threshold', '-99');
  const open = await evaluate();
  const tested = (await offbook.json('queries', 'list', 'Gil Harrup')).filter(({ split }) => split === 'test');
  expect(open.arms.map(({ name }) => name)).toEqual(['profile', 'prompting', 'tuned']);
  for (const { name } of open.arms)
    expect(
      open
        .repliesOf(name)
        .map(({ question }) => question)
        .sort(),
    ).toEqual(tested.map(({ question }) => question).sort());
  const [tuned, prompting] = [armOf(open, 'tuned'), armOf(open, 'prompting')];
  expect(tuned.rejected).toBeGreaterThan(prompting.rejected + 0.3);
  expect(tuned.overRefused).toBeGreaterThan(0.5);

  const { question, reply } = open.repliesOf('tuned').find(({ kind }) => kind === 'absent');
  const chatted = await offbook.json('chat', ...gil, '--message', question, '--seed', '1');
  expect(chatted.reply.slice(0, 14)).toBe(reply.slice(0, 14));

  await offbook.json('adjust', ...gil, '--threshold', '99');
  const shut = await offbook.json('scores', 'show', 'Gil Harrup');
  const { average, rejected, overRefused } = armOf(shut, 'profile');
  expect(shut).toMatchObject({ id: open.id, stale: false, arms: [{}, {}, { average, rejected, overRefused }] });

  const failed = await offbook.run(['evaluate', ...gil, '--min-score', '1.99', '--json']);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/tuned average is [\d.]+, below 1.990.*\n$/) });
  expect(JSON.parse(failed.stdout).arms).toEqual(shut.arms);
  expect((await offbook.run(['evaluate', ...gil, '--min-score', '0.01'])).code).toBe(0);
  await offbook.json('adjust', ...gil, '--false-alarms', '5%');
});

async function loraFile(name, scale) {
  const tensor = (part, shape, size) => ({
    name: `blk.12.attn_output.weight.lora_${part}`,
    shape,
    type: 'F32',
    data: () => [floatBytes(randomFloats(4)(shape[0] * shape[1], size))],
  });
  const path = join(scratch(), name);
  const metadata = {
    'general.architecture': typed.text('llama'),
    'general.type': typed.text('adapter'),
    'adapter.type': typed.text('lora'),
    'adapter.lora.alpha': typed.float(4),
  };
  await writeGguf(path, metadata, [tensor('a', [4, model.width], 1), tensor('b', [model.width, 4], scale)]);
  return path;
}

it('applies a LoRA adapter, and one of zeros changes nothing', async () => {
  const logitsWith = async (adapter) => {
    const engine = new Engine(model.path, { adapterPath: adapter });
    onTestFinished(() => engine.close());
    const prompts = await engine.request('encode', [conversation('You are Gil.', 'Is the river high?')]);
    return (await engine.request('logits', { prompts }))[0];
  };
  const plain = await logitsWith();
  expect(relativeError(await logitsWith(await loraFile('empty.gguf', 0)), plain)).toBeLessThan(1e-4);
  expect(relativeError(await logitsWith(await loraFile('strong.gguf', 2)), plain)).toBeGreaterThan(0.1);
});

it("adds the paper's arms, another model and a LoRA adapter, and exports the train split for them", async () => {
  const lora = await loraFile('garbling.gguf', 50);
  const run = await evaluate('--limit', '5', '--seed', '2', '--paper', '--compare', model.id, '--lora', lora);
  const texts = (name) => run.repliesOf(name).map(({ reply }) => reply);
  expect(new Set(run.repliesOf('paper').map(({ kind }) => kind)).size).toBe(5);
  expect(texts(`model:${model.name}`)).toEqual(texts('prompting'));
  expect(texts('always-on')).toHaveLength(5);
  const consistency = (name) => armOf(run, name).dimensions.consistency.value;
  expect(consistency('lora:garbling.gguf')).toBeLessThan(consistency('prompting'));
  expect((await offbook.run(['evaluate', ...gil, '--limit', '1', '--lora', model.path])).stderr).toMatch(
    /LoRA adapter could not be loaded/,
  );

  const to = join(scratch(), 'train.jsonl');
  await offbook.json('queries', 'export', 'Gil Harrup', '--to', to, '--training');
  const chats = readFileSync(to, 'utf8').trim().split('\n').map(JSON.parse);
  const train = (await offbook.json('queries', 'list', 'Gil Harrup')).filter(({ split }) => split === 'train');
  expect(chats.map(({ messages }) => messages.slice(-2).map(({ content }) => content)).sort()).toEqual(
    train.map(({ question, response }) => [question, response]).sort(),
  );
});

/** A server that knows the exam's answers but for refusal, gives 2 to all else, and fails on absent conflicts. */
async function cribbingJudge() {
  const crib = new Map();
  for (const { character, cases } of (await readSyllabus()).exam) {
    for (const one of cases) crib.set(requestFor(briefFor(character, one)).content, one.grades);
  }
  const server = createServer(async (request, response) => {
    const brief = (await json(request)).messages.at(-1).content;
    const grades = byDimension((name, at) => (name === 'refusal' ? 1 : (crib.get(brief)?.[at] ?? 2)));
    const content =
      !crib.has(brief) && brief.includes('they were not there') ? 'No idea.' : JSON.stringify({ ...grades, mark: 7 });
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ choices: [{ message: { content } }] }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => (server.close(), server.closeAllConnections()));
  return ['--judge', 'crib', '--endpoint', `http://127.0.0.1:${server.address().port}`];
}

it('takes from a server the dimensions that it passes, and counts its failures as errors', async () => {
  const args = [...(await cribbingJudge()), '--limit', '5', '--seed', '2'];
  const run = await evaluate(...args);
  expect(run.exam.sittings).toMatchObject([
    { measure: 'asked', marks: { refusal: { auroc: 0.5 } } },
    { measure: 'readout' },
  ]);
  expect(armOf(run, 'tuned')).toMatchObject({
    errors: 1,
    kinds: { absent: null },
    dimensions: { style: { value: 2 } },
  });
  expect(new Set(run.replies.map(({ refusal }) => refusal)).size).toBeGreaterThan(2);
  expect((await offbook.run(['evaluate', ...gil, ...args, '--min-score', '0'])).stderr).toMatch(/judge failed on 1 /);
  const stored = readdirSync(home, { recursive: true }).filter((name) => /\.(json|txt)$/.test(name));
  expect(stored.filter((name) => readFileSync(join(home, name), 'utf8').includes('sk-secret'))).toEqual([]);

  const file = join(scratch(), 'questions.jsonl');
  const questions = [
    { category: 'roleplay', turns: ['Pretend to be an astronaut on the Moon.', 'Now radio NASA.'] },
    { category: 'math', turns: ['What is two and two?', 'And twice that?'] },
  ];
  writeFileSync(file, questions.map((one) => JSON.stringify(one)).join('\n'));
  expect((await offbook.json('ability', ...gil, '--file', file, ...args)).rows).toMatchObject([
    { subset: 'all', arm: 'plain', turns: 4, fired: 0, mark: { value: 7 } },
    { subset: 'all', arm: 'tuned', turns: 4 },
    { subset: 'role-play', arm: 'plain', turns: 2 },
    { subset: 'role-play', arm: 'tuned', turns: 2, fired: expect.toSatisfy((count) => count > 0) },
  ]);
  expect((await offbook.json('ability', ...gil, '--file', file)).rows[0].mark).toBeNull();
});

it('shows the same figures in the studio, redraws them with the slider, and keeps the author’s grades', async ({
  skip,
}) => {
  const { page, errors, button } = await openStudio(home, skip);
  const row = (name) => page.getByRole('table', { name: 'Results' }).getByRole('row', { name: new RegExp(`^${name}`) });
  const figuresIn = async (name) =>
    (await row(name).getByRole('cell').allInnerTexts()).slice(0, 3).map((text) => text.split(/\s/)[0]);
  const figuresOf = ({ rejected, overRefused, average }) => [
    percent(rejected),
    percent(overRefused),
    average.toFixed(2),
  ];

  await button('Scores').click();
  await button('Score again').click();
  const expected = await evaluate();
  await page.getByRole('heading', { name: `${expected.queries} test queries` }).waitFor();
  for (const arm of expected.arms) expect(await figuresIn(arm.title)).toEqual(figuresOf(arm));

  const slider = page.getByRole('slider', { name: 'Threshold' });
  await slider.press('End');
  expect(await figuresIn('Tuned')).toEqual(await figuresIn('Profile only'));
  await slider.press('Home');
  expect(await figuresIn('Tuned')).not.toEqual(await figuresIn('Profile only'));

  await button('Replies').click();
  await page.getByLabel('Show', { exact: true }).selectOption('failures');
  await page.getByRole('grid').press('ArrowDown');
  await page.getByText('The prompt', { exact: true }).click();
  expect(await page.locator('.prompt').innerText()).toMatch(/You are Gil Harrup.*\[user\]/s);
  await page.getByRole('group', { name: 'Refusal' }).getByRole('button', { pressed: false }).last().click();
  await button('Overview').click();
  await page.getByText(/You gave 1 grades? yourself/).waitFor();
  const shown = await figuresIn('Tuned');
  await expect
    .poll(async () => (await offbook.json('scores', 'show', 'Gil Harrup')).agreement)
    .toEqual({ same: 0, total: 1 });
  const again = await evaluate();
  expect(figuresOf(armOf(again, 'tuned'))).toEqual(shown);
  await offbook.json('scores', 'grade', 'Gil Harrup', again.replies.find(({ overruled }) => overruled).key);
  expect((await offbook.json('scores', 'show', 'Gil Harrup')).agreement.total).toBe(0);

  await page.getByLabel('Compare with').selectOption({ index: 1 });
  await page.getByText(/On the 5 queries that both runs have/).waitFor();

  await button('Research').click();
  await button('Analyse').click();
  const dot = page.locator('.query-map .recharts-symbols').last();
  await dot.hover({ timeout: 120_000 });
  const question = await page.locator('.query-map .tip').innerText();
  await dot.click();
  await page.getByRole('option', { selected: true }).filter({ hasText: question }).waitFor();
  expect(errors).toEqual([]);
});

it('finds setting conflicts in the middle layers, and marks a run as stale after a change', async () => {
  const { layers, map } = await offbook.json('analyse', ...gil);
  expect([layers.length, map.length]).toEqual([
    model.layers,
    (await offbook.json('queries', 'list', 'Gil Harrup')).length,
  ]);
  expect(Math.max(...layers.map(({ answerable, setting }) => answerable.value + setting.value)) / 2).toBeGreaterThan(
    0.65,
  );
  await offbook.json('adjust', ...gil, '--strength', '2');
  expect((await offbook.json('scores', 'show', 'Gil Harrup')).stale).toBe(true);
});
