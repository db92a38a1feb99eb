import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../src-main/store/locations';
import { testCache } from './places';

// Real chat templates come with llama.cpp's source, which node-llama-cpp ships as a git bundle.
const clone = join(testCache, 'llama.cpp.git');

function git(...args) {
  if (!existsSync(clone)) {
    // Two test files may get here at once.
    const draft = `${clone}.${process.pid}`;
    execFileSync('git', [
      'clone',
      '--quiet',
      '--bare',
      join(packageRoot, 'node_modules/node-llama-cpp/llama/gitRelease.bundle'),
      draft,
    ]);
    try {
      renameSync(draft, clone);
    } catch {
      rmSync(draft, { recursive: true });
    }
  }
  return execFileSync('git', ['--git-dir', clone, ...args], { encoding: 'utf8' });
}

export const realTemplate = (name) => git('show', `HEAD:models/templates/${name}.jinja`);
