import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { EndpointAuthor } from '../../src-main/writing/endpoint-author';
import { textTask } from '../../src-main/writing/task';
import { Writer } from '../../src-main/writing/writer';
import { commandLine } from '../support/command-line';
import { fixture, scratchFolders } from '../support/places';

const scratch = scratchFolders(afterAll);
const task = textTask('Echo.', [[{ Text: 'a' }, 'a']]);
const saying = (content) => [200, { choices: [{ message: { content } }] }];

/** A server that gives each of `replies` in turn, and then the last for ever. Null never answers. */
async function serverWith(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await json(request) });
    const reply = replies[Math.min(requests.length, replies.length) - 1];
    if (reply)
      response
        .writeHead(reply[0], { 'content-type': 'application/json', 'retry-after': '0' })
        .end(JSON.stringify(reply[1]));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => (server.close(), server.closeAllConnections()));
  const url = `http://127.0.0.1:${server.address().port}`;
  const writer = new Writer(new EndpointAuthor({ url }, 'm', new AbortController().signal, 1500));
  return { url, requests, writer, ask: (Text = 'b') => writer.ask(task, { Text }) };
}

it('gets past a rate limit, a time-out and an empty reply', async () => {
  const { ask, requests } = await serverWith([429, {}], null, saying(null), saying('```json\n{"text": "b"}\n```'));
  expect(await ask('b\nText: c')).toEqual({ text: 'b' });
  expect(requests).toHaveLength(4);
  expect(requests[0]).toMatchObject({
    url: '/v1/chat/completions',
    body: { response_format: { type: 'json_schema' } },
  });
  expect(requests[0].body.messages.at(-1).content).toBe('Text: b Text: c');
});

it('leaves out a setting that the server refuses', async () => {
  const { ask, requests } = await serverWith(
    [400, { error: { message: "Use max_completion_tokens, not 'max_tokens'." } }],
    saying('{"text":"b"}'),
  );
  expect(await ask()).toEqual({ text: 'b' });
  expect(Object.keys(requests[1].body).filter((name) => name.startsWith('max'))).toEqual(['max_completion_tokens']);
});

it('goes without a bias that the server cannot take, whatever it says', async () => {
  const { writer, requests } = await serverWith([400, { error: 'bad' }], saying('{"text":"b"}'));
  expect(await writer.ask({ ...task, favour: { word: 'yes', by: 1 } }, { Text: 'b' })).toEqual({ text: 'b' });
  expect(requests.map(({ body }) => body.logit_bias)).toEqual([{ yes: 1 }, undefined]);
});

it('gives up, saying why, on a lasting rate limit and on a run of empty replies', async () => {
  await expect((await serverWith([429, {}])).ask()).rejects.toThrow(/limiting requests/);
  const { ask } = await serverWith([200, {}]);
  expect(await ask()).toBeUndefined();
  await expect(Promise.all([...'cdefghijklmnop'].map(ask))).rejects.toThrow(/empty or unusable/);
});

it('sends only the key that is meant for the server, and shows and stores it nowhere', async () => {
  const key = 'sk-very-secret';
  const { url, requests } = await serverWith(saying('{"facts": ["Gil rows."]}'), [
    404,
    { error: { message: `No model for ${key}` } },
  ]);
  const home = scratch();
  const offbook = commandLine(home, undefined, { OFFBOOK_ENDPOINT_KEY: key, OPENAI_API_KEY: 'other' });
  await offbook.json('character', 'import', fixture('ferryman.card.json'));
  const generate = (address) =>
    offbook.run(['queries', 'generate', 'Gil Harrup', '--model', 'm', '--endpoint', address]);
  const results = [await generate(url), await generate(`${url}/v1?key=${key}`)];
  expect(results).toMatchObject([
    { code: 1, stderr: expect.stringMatching(/No model for …/) },
    { code: 1, stderr: expect.stringMatching(/no key in it/) },
  ]);
  expect(requests[0].headers.authorization).toBe(`Bearer ${key}`);
  expect(JSON.stringify(requests.map(({ headers }) => headers))).not.toContain('other');
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(
    JSON.stringify(results) + files.map((file) => readFileSync(join(file.parentPath, file.name))).join(),
  ).not.toContain(key);
});
