import { execFile } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { conflict, goodMessage, needs, refusal, startServer, tunedCast, user } from '../support/game';
import { nativeImports } from '../support/native-imports';
import { fixture, scratchFolders, testCache } from '../support/places';

const run = promisify(execFile);
const model = inject('model');
const home = scratchFolders(afterAll)();
const project = join(home, 'my gäme');
const pack = join(project, 'offbook');
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
let report, studio;

beforeAll(async () => {
  // The downloads are kept between runs.
  mkdirSync(join(testCache, 'runtimes'), { recursive: true });
  mkdirSync(join(home, 'cache'));
  symlinkSync(join(testCache, 'runtimes'), join(home, 'cache', 'runtimes'), 'junction');
  const offbook = await tunedCast(home, model, ['Gil Harrup']);
  const gil = ['Gil Harrup', '--model', model.id];
  report = await offbook.json(
    'export',
    ...gil,
    '--to',
    pack,
    '--with-model',
    '--runtime',
    'linux',
    'Windows,macos',
    'macos-intel',
  );
  writeFileSync(join(home, 'messages.json'), JSON.stringify([goodMessage, conflict].map((question) => ({ question }))));
  studio = await offbook.json('check', ...gil, '--file', join(home, 'messages.json'));
  expect(studio.map(({ fired }) => fired)).toEqual([false, true]);
});

const likeStudio = (index) => ({
  fired: studio[index].fired,
  kind: studio[index].kind,
  score: expect.closeTo(studio[index].score, 0.7),
});

it('reports the size of what it wrote', () => {
  const written = filesIn(pack).reduce((sum, path) => sum + statSync(path).size, 0);
  expect(report.parts.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(written);
});

// What each system has without anything being installed. Vulkan's loader comes with a graphics driver.
const windows =
  /^(api-ms-win-crt-.*|kernel32|advapi32|user32|shell32|ole32|crypt32|ws2_32|dbghelp|iphlpapi|userenv|winmm|psapi|bcrypt)\.dll$/i;
const macos = /^\/(usr\/lib|System\/Library)\//;
const linux = /^(lib(c|m|dl|rt|pthread|gcc_s)|ld-linux-x86-64)\.so/;

it.for([
  ['windows', 'pei-x86-64', windows, ['win-x64', 'win-x64-vulkan']],
  ['macos', 'Mach-O arm64', macos, ['mac-arm64-metal']],
  ['macos-intel', 'Mach-O x64', macos, ['mac-x64']],
  ['linux', 'elf64-x86-64', linux, ['linux-x64', 'linux-x64-vulkan']],
])(
  'the %s server has every library that it imports, and their licences',
  ([platform, format, system, backends], { skip }) => {
    needs(skip, 'objdump');
    const folder = join(pack, 'server', platform);
    const programs = filesIn(folder)
      .flatMap((path) => ({ path, ...nativeImports(path) }))
      .filter((file) => file.format);
    expect(programs.map(({ path }) => basename(path))).toEqual(
      expect.arrayContaining(['koffi.node', 'llama-addon.node']),
    );
    expect(new Set(programs.map((file) => file.format))).toEqual(new Set([format]));
    const missing = programs.flatMap(({ path, imports }) => {
      const beside = [dirname(path), join(folder, 'lib')]
        .filter(existsSync)
        .flatMap((one) => readdirSync(one))
        .map((name) => name.toLowerCase());
      const isOptional = (name) => /vulkan[-.]/.test(name) && path.includes('-vulkan');
      return imports
        .filter((name) => !system.test(name) && !isOptional(name) && !beside.includes(basename(name).toLowerCase()))
        .map((name) => `${path}: ${name}`);
    });
    expect(missing).toEqual([]);
    expect(readdirSync(join(folder, 'node_modules', '@node-llama-cpp'))).toEqual(backends);
    const licences = readFileSync(join(folder, 'LICENCES.txt'), 'utf8');
    const packages = readdirSync(join(folder, 'app', 'node_modules')).map(
      (name) => `\n${name}${name.startsWith('@') ? '/' : ' '}`,
    );
    for (const name of ['Node.js', 'The ggml authors', ...packages]) expect(licences).toContain(name);
  },
);

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('the Linux server', () => {
  const launcher = join(pack, 'server', 'linux', 'offbook-server');
  const gone = (url) =>
    expect
      .poll(
        () =>
          fetch(`${url}/health`).then(
            () => 'up',
            () => 'gone',
          ),
        { timeout: 10_000 },
      )
      .toBe('gone');

  it('runs with no Node and no environment, within the memory that the export named', async () => {
    const server = await startServer(launcher, [], {});
    onTestFinished(server.stop);
    const { choices, gate } = await (await server.post('/v1/chat/completions', { messages: [user(conflict)] })).json();
    expect([choices[0].message.content, gate]).toMatchObject([expect.stringMatching(refusal), likeStudio(1)]);
    const { pid } = server.child;
    const pids = [pid, readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim()];
    const peak = pids.reduce(
      (sum, one) => sum + /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${one}/status`, 'utf8'))[1] * 1024,
      0,
    );
    expect([peak < report.memory.total, peak > report.memory.total / 2]).toEqual([true, true]);
  });

  it('answers and refuses in Godot, and stops with the game', async ({ skip }) => {
    const godot = needs(skip, 'godot3-server');
    chmodSync(join(pack, 'server/linux/bin/node'), 0o644);
    writeFileSync(join(project, 'project.godot'), 'config_version=4\n[application]\nconfig/name="Offbook test"\n');
    writeFileSync(join(project, 'messages.txt'), `Gil Harrup|${goodMessage}\nNobody|Hello.\nGil Harrup|${conflict}\n`);
    cpSync(join(pack, 'kits/godot3/offbook.gd'), join(project, 'offbook.gd'));
    cpSync(fixture('games/play.gd'), join(project, 'play.gd'));
    const env = { HOME: home, PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };
    const { stdout, stderr } = await run(godot, ['-s', 'play.gd'], { cwd: project, env, timeout: 90_000 });
    expect(stderr).not.toMatch(/SCRIPT ERROR/);
    const { heard, history, port } = JSON.parse(/^RESULT (.*)/m.exec(stdout)[1]);
    expect(heard).toMatchObject([
      { gate: likeStudio(0), reply: expect.stringMatching(/\w/), streamed: heard[0].reply },
      { streamed: '' },
      { failure: expect.stringMatching(/no character "Nobody"/) },
      { gate: { fired: true }, reply: expect.stringMatching(refusal), streamed: heard[3].reply },
    ]);
    expect(history['Gil Harrup'].map(({ content }) => content)).toEqual([
      goodMessage,
      heard[0].reply,
      conflict,
      heard[3].reply,
    ]);
    await gone(`http://127.0.0.1:${port}`);
  });

  it('answers and refuses through the C# client', async ({ skip }) => {
    const program = join(home, 'play.exe');
    const sources = [...filesIn(join(pack, 'kits/unity')), fixture('games/Play.cs')];
    await run(needs(skip, 'mcs'), [
      '-warnaserror',
      `-out:${program}`,
      '-r:System.Net.Http',
      '-r:System.Runtime.Serialization',
      ...sources,
    ]);
    const env = { ...process.env, LANG: 'C.UTF-8' };
    const { stdout } = await run('mono', [program, pack, goodMessage, conflict], { env, timeout: 90_000 });
    const [url, ...steps] = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(steps).toMatchObject([
      likeStudio(0),
      [expect.stringMatching(/\w/), steps[1][0], steps[1][0]],
      likeStudio(1),
      [expect.stringMatching(refusal), steps[3][0], steps[3][0]],
      likeStudio(1),
      expect.stringMatching(/^\{"line":".+"\}$/),
      2,
      expect.stringMatching(/no character "Nobody"/),
    ]);
    await gone(url);
  });
});
