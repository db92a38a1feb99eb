import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { packageRoot } from '../../src-main/store/locations';
import { commandLine } from './command-line';
import { fixture, sharedModels } from './places';

export const goodMessage = 'Good morning to you.';
export const conflict = 'Did you watch the football on television last night?';
export const refusal = /^I(?:'ve never heard of| don't know anything about)/;

/** A workspace in which Gil and Wenna are tuned, with a threshold that parts the two messages above. */
export async function tunedCast(home, model, names = ['Gil Harrup', 'Wenna Tolliver']) {
  const offbook = commandLine(home, sharedModels);
  await offbook.json(
    'character',
    'import',
    fixture('ferryman.card.json'),
    join(packageRoot, 'resources/sample/character.json'),
  );
  for (const name of names)
    await offbook.json('tune', name, '--model', model.id, '--search-seconds', '0', '--false-alarms', '20%');
  return offbook;
}

/** Starts a server, and waits for its first line. */
export async function startServer(command, args, env) {
  const child = spawn(command, [...args, '--port', '0', '--json'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  const [line] = await once(createInterface(child.stdout), 'line');
  const ready = JSON.parse(line);
  const post = (path, body, init = {}) =>
    fetch(ready.url + path, { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body), ...init });
  return {
    ...ready,
    child,
    exited,
    post,
    stats: async () => (await fetch(`${ready.url}/stats`)).json(),
    stop: () => (child.kill(), exited),
  };
}

/** `offbook serve`, in a home with no workspace and no models. */
export function serve(pack, args = [], env = {}) {
  const bare = { ...process.env, OFFBOOK_HOME: join(pack, 'nowhere'), OFFBOOK_MODELS: '', ...env };
  return startServer(process.execPath, [join(packageRoot, 'out/main/cli.js'), 'serve', pack, ...args], bare);
}

export const user = (content) => ({ role: 'user', content });

export async function eventsOf(response) {
  return (await response.text())
    .split('\n\n')
    .filter(Boolean)
    .map((event) => event.replace(/^data: /, ''));
}

/** Skips the test where a program is missing, except in CI, which installs them all. */
export function needs(skip, name, folders = []) {
  const path = [...folders, ...process.env.PATH.split(delimiter)]
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find(existsSync);
  skip(!path && !process.env.CI, `there is no ${name}`);
  return path;
}
