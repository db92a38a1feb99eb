import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createApp } from '../../src-main/hosts/app';
import { fileOf } from '../../src-main/store/input-files';
import { fixture } from './places';

export const fileWith = (name, content) => fileOf(name, Buffer.from(content));
export const fileAt = (path) => fileWith(path, readFileSync(path));

/** Offbook in this process, with Gil imported. Call inside a test. */
export async function appWithGil(home, models = join(home, 'models')) {
  const app = createApp({ workspace: join(home, 'workspace'), cache: join(home, 'cache'), models });
  onTestFinished(app.close);
  const [{ id }] = await app.call('characters.import', { files: [fileAt(fixture('ferryman.card.json'))] });
  return { id, call: app.call, on: (name, input, options) => app.call(name, { character: id, ...input }, options) };
}
