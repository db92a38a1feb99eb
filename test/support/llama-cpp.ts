import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { needs } from './game';

export const llamaTool = (skip, name) => needs(skip, name, [process.env.LLAMA_CPP_BIN]);

/** llama.cpp's own server on this model. Call inside a test, with its `skip`. */
export async function llamaServer(skip, model, ...options) {
  const program = llamaTool(skip, 'llama-server');
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const threads = process.env.OFFBOOK_THREADS ? ['-t', process.env.OFFBOOK_THREADS] : [];
  const server = spawn(program, ['-m', model.path, '--host', '127.0.0.1', '--port', port, ...threads, ...options], {
    stdio: 'ignore',
  });
  onTestFinished(() => server.kill('SIGKILL'));
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(`${url}/health`)).ok, { timeout: 60_000 }).toBe(true);
  return url;
}
