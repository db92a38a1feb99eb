import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { commandLine } from '../support/command-line';
import { fixture, scratchFolders } from '../support/places';
import { writeTinyModel } from '../support/tiny-models';

const scratch = scratchFolders(afterAll);
const tiny = (architecture, options) => writeTinyModel(join(scratch(), 'tiny.gguf'), architecture, options);
const refusal = async (path) => {
  const offbook = commandLine(scratch());
  const { code, stderr } = await offbook.run(['model', 'add', path]);
  expect([code, await offbook.json('model', 'list')]).toEqual([1, []]);
  return stderr.trim().split('\n').at(-1);
};

describe('a GGUF on disk', () => {
  it.each(['qwen3', 'gemma2', 'lfm2'])('of %s is used in place, and tunes and chats', async (architecture) => {
    const offbook = commandLine(scratch());
    const path = await tiny(architecture);
    expect(await offbook.json('model', 'add', path, '--name', 'Tiny')).toMatchObject({ path, architecture });
    await offbook.json('character', 'import', fixture('ferryman.card.json'));
    await offbook.json('queries', 'import', 'gil harrup', fixture('ferryman.queries.json'));
    const gil = ['Gil Harrup', '--model', 'tiny'];
    await offbook.json('tune', ...gil, '--method', 'paper');
    await offbook.json('adjust', ...gil, '--threshold=-2', '--strength', '3');
    const { stdout } = await offbook.run(
      ['chat', ...gil, '--json', '--max-tokens', '8', '--seed', '1'],
      'hello\nwho are you\nbye\n',
    );
    expect(JSON.parse(stdout).map(({ fired }) => fired)).toEqual([true, true, true]);
  });

  it('is refused if it ignores steering', async () => {
    expect(await refusal(await tiny('plamo2'))).toMatch(/ignores steering for the plamo2 architecture/);
  });

  it('is refused if it has no chat template, is cut short, or is no GGUF', async () => {
    expect(await refusal(await tiny('qwen3', { template: null }))).toMatch(/no chat template/);
    const path = await tiny('qwen3');
    truncateSync(path, 200_000);
    expect(await refusal(path)).toMatch(/could not be loaded \(.*(corrupted|incomplete)/);
    writeFileSync(path, '<html>');
    expect(await refusal(path)).toMatch(/is not a GGUF file/);
  });

  it('may be touched, but not swapped or moved, unnoticed', async () => {
    const offbook = commandLine(scratch());
    const path = await tiny('qwen3');
    const { id } = await offbook.json('model', 'add', path);
    await offbook.json('character', 'import', fixture('ferryman.card.json'));
    const chat = () =>
      offbook.run(['chat', 'Gil Harrup', '--model', id, '--plain', '--message', 'hi', '--max-tokens', '2']);
    utimesSync(path, 1000, 1000);
    expect((await chat()).code).toBe(0);
    renameSync(path, `${path}.moved`);
    expect((await chat()).stderr).toMatch(/no longer at/);
    await writeTinyModel(path, 'qwen3', { seed: 8 });
    expect((await chat()).stderr).toMatch(/has changed since it was added/);
    expect((await offbook.json('model', 'add', `${path}.moved`)).id).toBe(id);
    expect((await chat()).code).toBe(0);
  });
});

describe('a hub', () => {
  let files, server, address, requests, fault;

  beforeAll(async () => {
    files = {
      'tiny-Q8_0.gguf': readFileSync(await tiny('qwen3')),
      'tiny-Q4_K_M.gguf': readFileSync(await tiny('lfm2')),
    };
    server = createServer(({ url, headers }, response) => {
      requests.push({ url, range: headers.range, authorization: headers.authorization });
      if (url.startsWith('/api/models/maker/tiny/tree/main')) {
        const entry = ([path, bytes]) => ({
          type: 'file',
          path,
          size: bytes.length,
          lfs: { oid: createHash('sha256').update(bytes).digest('hex') },
        });
        return response.end(JSON.stringify(Object.entries(files).map(entry)));
      }
      const whole = files[url.split('/').at(-1)];
      if (!whole) return response.writeHead(404).end();
      const bytes = whole.subarray(Number(/\d+/.exec(headers.range ?? '0')));
      response.writeHead(headers.range ? 206 : 200, { 'content-length': bytes.length });
      if (fault === 'drop')
        return response.write(bytes.subarray(0, 300_000), () => setTimeout(() => response.destroy(), 300));
      response.end(fault === 'corrupt' ? Buffer.from(bytes).fill(0, 9000, 9100) : bytes);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    address = `http://127.0.0.1:${server.address().port}`;
  });
  beforeEach(() => void ([requests, fault] = [[], undefined]));
  afterAll(() => server.close());
  const client = () => commandLine(scratch(), undefined, { HF_ENDPOINT: address, HF_TOKEN: 'hf_secret' });

  it('gives a laptop-sized GGUF or the one asked for, and is not asked twice', async () => {
    const offbook = client();
    expect((await offbook.json('model', 'add', 'maker/tiny')).name).toBe('tiny-Q4_K_M');
    expect((await offbook.json('model', 'add', 'maker/tiny:q8_0')).name).toBe('tiny-Q8_0');
    requests = [];
    await offbook.json('model', 'add', 'https://huggingface.co/maker/tiny', '--quant', 'Q8_0');
    expect(requests).toEqual([]);
    expect((await offbook.run(['model', 'add', 'maker/tiny:Q2_K'])).stderr).toMatch(
      /one of: tiny-Q8_0.gguf, tiny-Q4_K_M.gguf/,
    );
    expect((await offbook.run(['model', 'add', 'maker/other'])).stderr).toMatch(/answered 404/);
  });

  it('resumes a dropped download', async () => {
    const offbook = client();
    fault = 'drop';
    expect((await offbook.run(['model', 'add', 'maker/tiny'])).code).toBe(1);
    fault = undefined;
    const { path } = await offbook.json('model', 'add', 'maker/tiny');
    expect(requests.at(-1).range).toBe('bytes=300000-');
    expect(readFileSync(path).equals(files['tiny-Q4_K_M.gguf'])).toBe(true);
  });

  it('refuses a download that fails its checksum', async () => {
    fault = 'corrupt';
    expect((await client().run(['model', 'add', 'maker/tiny'])).stderr).toMatch(/published checksum/);
  });

  it('gets the token, and a plain address does not', async () => {
    await client().json('model', 'add', 'maker/tiny');
    expect(requests.at(-1).authorization).toBe('Bearer hf_secret');
    expect(existsSync((await client().json('model', 'add', `${address}/files/tiny-Q8_0.gguf`)).path)).toBe(true);
    expect(requests.at(-1).authorization).toBeUndefined();
  });
});
