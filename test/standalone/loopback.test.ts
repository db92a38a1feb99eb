import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { commandLine } from '../support/command-line';
import { scratchFolders } from '../support/places';

const scratch = scratchFolders(afterAll);
let studio, address;
beforeAll(async () => {
  studio = await commandLine(scratch()).studio();
  address = new URL(studio.url);
});
afterAll(() => studio.stop());

function send({ path = '/call', method = 'POST', headers, body = '{"name": "characters.list", "input": {}}' }) {
  const own = { authorization: `Bearer ${address.hash.slice(1)}`, origin: address.origin };
  return new Promise((resolve, reject) => {
    request(
      { host: address.hostname, port: address.port, path, method, agent: false, headers: { ...own, ...headers } },
      async (response) => resolve({ status: response.statusCode, body: await text(response) }),
    )
      .on('error', reject)
      .end(method === 'POST' ? body : undefined);
  });
}

it('answers its own page, on loopback', async () => {
  expect(address.hostname).toBe('127.0.0.1');
  expect(await send({})).toEqual({ status: 200, body: '{"output":[]}\n' });
  const page = await send({ path: '/', method: 'GET' });
  expect(page.body).toContain('Content-Security-Policy');
  expect(page.body).not.toContain(address.hash.slice(1));
});

it.each([
  ['no token', { authorization: '' }, 401],
  ['a wrong token', { authorization: 'Bearer guess' }, 401],
  ['another host name', { host: 'studio.example', origin: 'http://studio.example' }, 403],
  ['another origin', { origin: 'http://127.0.0.1:1' }, 403],
  ['a sandboxed origin', { origin: 'null' }, 403],
  ['a body past the limit', { 'content-length': String(2 ** 30) }, 413],
])('refuses %s', async (_name, headers, status) => {
  expect((await send({ headers })).status).toBe(status);
});

it('serves nothing but the page', async () => {
  for (const path of ['/../main/cli.js', '/%2e%2e/%2e%2e/package.json', '/..%2fmain%2fcli.js']) {
    expect([400, 404]).toContain((await send({ path, method: 'GET' })).status);
  }
});

it.each(['{', '{"name": "constructor", "input": {}}', '{"name": "characters.describe", "input": {"character": 4}}'])(
  'answers %s with a failure',
  async (body) => {
    expect(JSON.parse((await send({ body })).body).failure.kind).toBe('input');
  },
);
