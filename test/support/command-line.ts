import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { packageRoot } from '../../src-main/store/locations';

const entry = join(packageRoot, 'out', 'main', 'cli.js');

/** The built `offbook` command, with its own home. */
export function commandLine(home, models = join(home, 'models'), extraEnvironment = {}) {
  const env = { ...process.env, OFFBOOK_HOME: home, OFFBOOK_MODELS: models, ...extraEnvironment };
  const run = (args, input = '') =>
    new Promise((resolve) => {
      const child = execFile(process.execPath, [entry, ...args], { env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.end(input);
    });
  return {
    run,
    async json(...args) {
      const { code, stdout, stderr } = await run([...args, '--json']);
      if (code !== 0) throw new Error(`offbook ${args.join(' ')} failed: ${stderr}`);
      return JSON.parse(stdout);
    },
    async studio() {
      const child = spawn(process.execPath, [entry, '--browser', '--no-open', '--json'], {
        env,
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      const [line] = await once(child.stdout, 'data');
      return { url: JSON.parse(line).url, stop: () => child.kill() };
    },
  };
}
