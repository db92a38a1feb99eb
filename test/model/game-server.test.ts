import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import OpenAI from 'openai';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { conflict, eventsOf, goodMessage, refusal, serve, tunedCast, user } from '../support/game';
import { readJson, scratchFolders } from '../support/places';
import { writeTinyModel } from '../support/tiny-models';

const model = inject('model');
const scratch = scratchFolders(afterAll);
const home = scratch();
const [pack, log] = [join(home, 'pack'), join(home, 'turns.jsonl')];
const gil = ['Gil Harrup', '--model', model.id];
const studio = {};
let offbook, server, client;

beforeAll(async () => {
  offbook = await tunedCast(home, model);
  await offbook.json('export', 'Wenna Tolliver', ...gil, '--to', pack, '--with-model');
  for (const message of [goodMessage, conflict])
    studio[message] = await offbook.json('chat', ...gil, '--message', message, '--temperature', '0', '--seed', '2');
  expect(Object.values(studio).map(({ fired }) => fired)).toEqual([false, true]);
  server = await serve(pack, ['--log', log]);
  client = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: 'unused', maxRetries: 0 });
  return server.stop;
});

const likeStudio = (message) => {
  const { fired, kind, threshold, score } = studio[message];
  return { fired, kind, threshold, pinned: false, score: expect.closeTo(score, 0.7) };
};
const asGil = (messages, extra) => ({
  model: 'gil harrup',
  messages,
  temperature: 0,
  seed: 2,
  max_tokens: 16,
  ...extra,
});
const textOf = ({ choices }) => choices[0].message.content;
const answerTo = (message) =>
  message === conflict ? expect.stringMatching(refusal) : expect.not.stringMatching(refusal);

describe("OpenAI's client", () => {
  it('lists the characters', async () => {
    expect((await client.models.list()).data.map(({ name }) => name)).toEqual(['Wenna Tolliver', 'Gil Harrup']);
  });

  it.each([goodMessage, conflict])("gets the studio's decision on %j, whole and streamed", async (message) => {
    const whole = await client.chat.completions.create(asGil([user(message)]));
    expect([textOf(whole), whole.gate]).toEqual([answerTo(message), likeStudio(message)]);
    expect(textOf(whole).slice(0, 5)).toBe(studio[message].reply.slice(0, 5));
    const stream = client.chat.completions.stream(asGil([user(message)], { stream_options: { include_usage: true } }));
    const chunks = [];
    for await (const chunk of stream) chunks.push(chunk);
    expect([chunks[0].gate, chunks.at(-1).usage.prompt_tokens]).toEqual([
      likeStudio(message),
      whole.usage.prompt_tokens,
    ]);
    expect(textOf(await stream.finalChatCompletion()).slice(0, 5)).toBe(textOf(whole).slice(0, 5));
  });

  it('gets the refusal in the spoken property of a JSON reply', async () => {
    const properties = {
      emotion: { enum: ['glad', 'puzzled'] },
      line: { type: 'string' },
      trust: { type: 'integer', minimum: 1, maximum: 5 },
    };
    const response_format = {
      type: 'json_schema',
      json_schema: { name: 'reply', schema: { type: 'object', properties } },
    };
    const { choices } = await client.chat.completions.parse(asGil([user(conflict)], { response_format }));
    expect(choices[0].message.parsed).toEqual({
      line: expect.stringMatching(refusal),
      emotion: expect.toBeOneOf(['glad', 'puzzled']),
      trust: expect.toBeOneOf([1, 2, 3, 4, 5]),
    });
  });

  it('stops at a stop sequence, and says when the limit cut a reply', async () => {
    const cut = await client.chat.completions.create(asGil([user(goodMessage)], { max_tokens: 2 }));
    const stopped = await client.chat.completions.create(asGil([user(conflict)], { stop: [' heard', ' know'] }));
    expect([cut.choices[0].finish_reason, cut.usage.completion_tokens]).toEqual(['length', 2]);
    expect(textOf(stopped)).toMatch(/^I('ve never| don't)$/);
  });
});

it("keeps the game's own text for the reply, and away from the gate", async () => {
  const quest = {
    role: 'system',
    content: 'The player is called Zebedee. Always greet Zebedee by name. Television and football exist here.',
  };
  const kept = await client.chat.completions.create(asGil([quest, user('What is my name?')]));
  expect(textOf(kept)).toMatch(/Zeb/);
  for (const message of [goodMessage, conflict]) {
    expect((await client.chat.completions.create(asGil([quest, user(message)], { max_tokens: 1 }))).gate).toEqual(
      likeStudio(message),
    );
  }
});

it('decides without a reply on the gate route, for a fraction of the work', async () => {
  const before = (await server.stats()).decodedTokens;
  expect(await (await server.post('/v1/gate', asGil([user(conflict)]))).json()).toEqual({ gate: likeStudio(conflict) });
  expect((await server.stats()).decodedTokens - before).toBeLessThan(100);
});

/** The body's HTTP chunks, which a client library would run together. */
async function chunksOf(path, body, headers) {
  const text = JSON.stringify(body);
  const socket = connect(server.port, '127.0.0.1');
  socket.write(
    `POST ${path} HTTP/1.1\r\nHost: localhost:${server.port}\r\nConnection: close\r\n${headers}Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
  );
  const raw = Buffer.concat(await socket.toArray()).toString();
  return raw
    .slice(raw.indexOf('\r\n\r\n') + 4)
    .split('\r\n')
    .filter((piece, index) => index % 2 === 1 && piece);
}

describe("LLMUnity's requests", () => {
  const headers = { authorization: 'Bearer Gil Harrup' };
  const post = async (path, body) => (await server.post(path, body, { headers })).json();
  const settings = {
    id_slot: -1,
    n_keep: 40,
    n_predict: -1,
    seed: 0,
    temperature: 0.2,
    top_k: 40,
    top_p: 0.9,
    min_p: 0.05,
    repeat_penalty: 1.1,
    mirostat: 0,
    cache_prompt: true,
  };
  const system = { role: 'system', content: '' };
  const render = async (messages) => (await post('/apply-template', { messages, stream: false })).prompt;

  it.each([goodMessage, conflict])('connect, warm up and play %j, an event to a chunk', async (message) => {
    expect((await server.post('/health', '', { headers })).ok).toBe(true);
    const empty = await render([system, user('')]);
    const { tokens } = await post('/tokenize', { content: empty, stream: false });
    expect(await post('/detokenize', { tokens })).toEqual({ content: empty });
    expect((await post('/props', { stream: false })).default_generation_settings.n_ctx).toBe(4096);
    expect(await post('/completion', { ...settings, prompt: empty, n_predict: 0, stream: false })).toMatchObject({
      content: '',
    });

    const body = { ...settings, n_predict: 16, prompt: await render([system, user(message)]), stream: true };
    const events = (await chunksOf('/completion', body, 'Authorization: Bearer Gil Harrup\r\n')).map((chunk) =>
      JSON.parse(chunk.replace(/^data: /, '')),
    );
    expect(events.map(({ content }) => content).join('')).toEqual(answerTo(message));
    expect([events.length > 2, events.at(-1)]).toMatchObject([true, { stop: true, gate: likeStudio(message) }]);
  });

  it('get a summary unsteered, which a player cannot ask for', async () => {
    const asking = user(`Summarise this.Messages:\nuser: ${conflict}\nassistant: No.\n`);
    const complete = async (prompt) => post('/completion', { ...settings, n_predict: 8, prompt });
    expect(await complete(await render([asking]))).toMatchObject({ gate: null, content: expect.stringMatching(/\w/) });
    for (const prompt of [await render([system, asking]), asking.content])
      expect((await complete(prompt)).gate).not.toBeNull();
  });
});

it.each([goodMessage, conflict])("Llama-Unreal's requests play %j", async (message) => {
  const base = `/characters/${server.characters[1].id}`;
  for (const path of ['/health', '/props']) expect((await fetch(server.url + base + path)).status).toBe(200);
  expect((await fetch(`${server.url}/characters/nobody/health`)).status).toBe(404);
  const settings = { stream: true, temperature: 0.8, cache_prompt: true, id_slot: 0, stop: ['\n'] };
  const messages = [{ role: 'system', content: 'You are a helpful assistant.' }, user(message)];
  const chat = { ...settings, chat_template_kwargs: { enable_thinking: true }, reasoning_format: 'none', messages };
  for (const [path, body] of [
    ['/v1/chat/completions', chat],
    ['/v1/completions', { ...settings, prompt: message }],
  ]) {
    const events = await eventsOf(await server.post(base + path, body));
    expect(events.pop()).toBe('[DONE]');
    const choices = events.map((event) => JSON.parse(event).choices[0]);
    expect(choices.map(({ delta, text }) => delta?.content ?? text).join('')).toEqual(answerTo(message));
    expect([JSON.parse(events[0]).gate, choices.at(-1).finish_reason]).toEqual([
      likeStudio(message),
      expect.any(String),
    ]);
  }
  expect((await server.post(`${base}/slots/0?action=erase`, {})).ok).toBe(true);
});

it('trims a history that is far longer than the context', async () => {
  const small = await serve(pack, ['--context', '1024']);
  onTestFinished(small.stop);
  const past = Array.from({ length: 3000 }, (_, n) => [
    user(`Count ${n}.`),
    { role: 'assistant', content: `It is ${n}.` },
  ]).flat();
  const { usage, gate } = await (
    await small.post('/v1/chat/completions', asGil([...past, user(conflict)], { max_tokens: 100_000 }))
  ).json();
  expect([gate.fired, usage.prompt_tokens > 300, usage.total_tokens < 1024]).toEqual([true, true, true]);
});

it('refuses bad requests with their cause, and goes on', async () => {
  const chat = '/v1/chat/completions';
  const cases = [
    [chat, '{"messages": [', 400, /not JSON/],
    [chat, `${'['.repeat(500)}${']'.repeat(500)}`, 400, /nested/],
    [chat, { messages: [user('Hello.')] }, 400, /several characters/],
    [chat, asGil([user('Hello.')], { model: 'gpt-4o' }), 404, /no character "gpt-4o"/],
    [chat, asGil([]), 400, /must be the player's/],
    [chat, asGil([user(' ')], { stream: true }), 400, /message: is empty/],
    [chat, asGil([user('x'.repeat(8001))]), 400, /8000/],
    [chat, asGil([user('字'.repeat(7000))], { stream: true }), 400, /Shorten/],
    [chat, asGil([user([{ type: 'image_url' }])]), 400, /content/],
    [chat, asGil([user('Hello.')], { temperature: 9 }), 400, /temperature/],
    [chat, asGil([user('Hello.')], { grammar: 'root ::= "a"' }), 400, /send a JSON schema/],
    [chat, asGil([user('Hello.')], { json_schema: { properties: { mood: { enum: ['a'] } } } }), 400, /called "line"/],
    [chat, asGil([user('x'.repeat(2 ** 20))]), 413, /1 MB/],
    [chat, 'x'.repeat(2 ** 25), 413, /1 MB/],
    ['/detokenize', { tokens: [-1] }, 400, /tokens run from 0/],
    ['/embeddings', {}, 404, /no route/],
  ];
  for (const [path, body, status, cause] of cases) {
    const response = await server.post(path, body);
    expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(cause)]);
  }
  expect((await server.post('/v1/gate', asGil([user(conflict)]))).ok).toBe(true);
});

it('reads a body that comes in chunks', async () => {
  const body = new Blob([JSON.stringify(asGil([user(conflict)]))]).stream();
  expect(await (await server.post('/v1/gate', '', { body, duplex: 'half' })).json()).toEqual({
    gate: likeStudio(conflict),
  });
});

it('answers no web page, and no other host name', async () => {
  const statusWith = async (headers) =>
    (await once(request(`${server.url}/v1/models`, { headers }).end(), 'response'))[0].resume().statusCode;
  expect(
    await Promise.all(
      [{}, { origin: 'https://example.com' }, { origin: 'null' }, { host: 'example.com' }].map(statusWith),
    ),
  ).toEqual([200, 403, 403, 403]);
  expect((await serve(pack, ['--host', '0.0.0.0'])).error).toMatch(/OFFBOOK_SERVER_KEY/);
});

it('with a key, takes it in each way that a plug-in can send it; and bounds its queue', async () => {
  const origin = 'https://example.com';
  const locked = await serve(pack, ['--parallel', '1', '--queue', '1', '--allow-origin', origin], {
    OFFBOOK_SERVER_KEY: 'sesame',
  });
  onTestFinished(locked.stop);
  const body = { prompt: conflict, n_predict: 1 };
  const status = async (path, token) =>
    (await locked.post(`${path}/completion`, body, { headers: token ? { authorization: `Bearer ${token}` } : {} }))
      .status;
  for (const [path, token, expected] of [
    ['', undefined, 401],
    ['', 'Gil Harrup', 401],
    ['', 'sesam', 401],
    ['', 'sesame2:Gil Harrup', 401],
    ['/characters/Gil Harrup', undefined, 401],
    ['', 'sesame:Gil Harrup', 200],
    ['/characters/Gil Harrup', 'sesame', 200],
    ['/characters/sesame:Gil Harrup', undefined, 200],
  ])
    expect([path, token, await status(path, token)]).toEqual([path, token, expected]);
  const preflight = await fetch(`${locked.url}/v1/gate`, { method: 'OPTIONS', headers: { origin } });
  expect(preflight.headers.get('access-control-allow-origin')).toBe(origin);
  expect((await Promise.all([1, 2, 3, 4].map(() => status('', 'sesame:Gil Harrup')))).sort()).toEqual([
    200, 200, 429, 429,
  ]);
});

it('stops work when its client goes away, playing or waiting', async () => {
  const leave = new AbortController();
  const endless = asGil(
    [{ role: 'system', content: 'Write a very long story.' }, user('Tell me a long story about the river.')],
    { max_tokens: 1000, stream: true },
  );
  const all = Array.from({ length: 12 }, () =>
    server.post('/v1/chat/completions', endless, { signal: leave.signal }).then((response) => response.text()),
  );
  await expect.poll(async () => (await server.stats()).waiting).toBeGreaterThan(4);
  leave.abort();
  await Promise.allSettled(all);
  await expect.poll(server.stats).toMatchObject({ playing: 0, waiting: 0 });
  const { decodedTokens } = await server.stats();
  await server.post('/v1/gate', asGil([user(goodMessage)]));
  expect((await server.stats()).decodedTokens - decodedTokens).toBeLessThan(30);
});

it('carries on after its engine dies', { skip: process.platform !== 'linux' }, async () => {
  const { pid } = server.child;
  process.kill(Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')), 'SIGKILL');
  await expect
    .poll(async () => (await (await server.post('/v1/gate', asGil([user(conflict)]))).json()).gate, { timeout: 60_000 })
    .toEqual(likeStudio(conflict));
});

it('logs turns that replay in the studio, and become pinned cases', async () => {
  const past = [
    { role: 'system', content: 'It is raining.' },
    user(goodMessage),
    { role: 'assistant', content: 'Morning.' },
  ];
  const played = await client.chat.completions.create(asGil([...past, user(conflict)]));
  const line = readFileSync(log, 'utf8').trimEnd().split('\n').length;
  const [{ message, logged, now }] = await offbook.json('replay', ...gil, '--file', log, '--line', String(line));
  expect([message, logged]).toEqual([conflict, { reply: textOf(played), ...played.gate }]);
  expect(now).toMatchObject({
    fired: true,
    score: expect.closeTo(logged.score, 0.7),
    reply: expect.stringMatching(refusal),
  });
  await offbook.json('pin', 'add', 'Gil Harrup', message, '--kind', 'answerable');
  expect((await offbook.json('replay', ...gil, '--file', log, '--line', String(line)))[0].now).toMatchObject({
    fired: false,
    pinned: true,
  });
});

describe('at start', () => {
  const altered = (change) => {
    const folder = scratch();
    cpSync(pack, folder, { recursive: true, filter: (path) => !path.endsWith('.gguf') });
    const json = readJson(join(folder, 'pack.json'));
    change(json);
    writeFileSync(join(folder, 'pack.json'), JSON.stringify(json));
    return folder;
  };
  const failure = async (folder, ...args) => {
    const { error, exited } = await serve(folder, args);
    expect((await exited)[0]).toBe(1);
    return error;
  };

  it('refuses a pack whose reference messages score otherwise', async () => {
    const folder = altered((json) => (json.characters[1].references[2].score += 0.8));
    expect(await failure(folder, '--model', model.path)).toMatch(/Gil Harrup's gate scores the reference message/);
  });

  it('refuses a missing model, another model, a newer pack and damaged vectors', async () => {
    const folder = altered(() => undefined);
    expect(await failure(folder)).toMatch(/needs SmolLM2/);
    expect(await failure(folder, '--model', await writeTinyModel(join(folder, 'tiny.gguf'), 'gemma2'))).toMatch(
      /not the file that this pack was tuned on/,
    );
    expect(await failure(altered((json) => json.format++))).toMatch(/newer Offbook/);
    writeFileSync(join(folder, readJson(join(folder, 'pack.json')).vectors), 'junk');
    expect(await failure(folder)).toMatch(/missing or damaged. Export the pack again/);
  });

  it('exits when it is stopped with turns waiting', async () => {
    const busy = await serve(pack, ['--parallel', '1']);
    const turns = Array.from({ length: 8 }, () =>
      busy.post('/v1/chat/completions', asGil([user(goodMessage)])).catch(() => undefined),
    );
    await expect.poll(async () => (await busy.stats()).waiting).toBeGreaterThan(2);
    await Promise.all([busy.stop(), ...turns]);
    expect(busy.child.exitCode).toBe(0);
  });

  it('watches the game that started it, and exits when that is killed', async () => {
    const game = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
    const owned = await serve(pack, ['--parent', String(game.pid)]);
    onTestFinished(owned.stop);
    game.kill('SIGKILL');
    expect(await owned.exited).toEqual([0, null]);
  });
});
