import { copyFile, cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { platforms, type Platform } from '../../contract/packs';
import { startStage, type Job } from '../../contract/progress';
import { filesAtOnce } from '../../store/files';
import { licencePage, packageLicences, type Licence } from './licences';
import { obtainPart, partsFor, runtimeResources } from './parts';
import { programFiles, serverEntry } from './program-files';

export interface RuntimeOptions {
  platform: Platform;
  cpuOnly: boolean;
  /** Where fetched parts are kept. */
  downloads: string;
}

/** It serves the pack that it lies in. */
function launcherFor(platform: Platform): [name: string, script: string] {
  return platform === 'windows'
    ? ['offbook-server.cmd', `@"%~dp0bin\\node.exe" "%~dp0${serverEntry}" "%~dp0..\\.." %*\r\n`]
    : [
        'offbook-server',
        `#!/bin/sh\nhere="\${0%/*}"\n[ -d "$here" ] || here=.\nexec "$here/bin/node" "$here/${serverEntry}" "$here/../.." "$@"\n`,
      ];
}

async function llamaFolders(folder: string): Promise<string[]> {
  const scope = join(folder, 'node_modules', '@node-llama-cpp');
  return (await readdir(scope)).map((name) => join(scope, name, 'bins', name));
}

async function addNativeParts(
  folder: string,
  { platform, cpuOnly, downloads }: RuntimeOptions,
  job: Job,
): Promise<Licence[]> {
  const licences = [
    { title: 'llama.cpp', text: await readFile(join(runtimeResources, 'llama.cpp-licences.txt'), 'utf8') },
  ];
  for (const part of (await partsFor(platform)).filter(({ vulkan }) => !(vulkan && cpuOnly))) {
    const source = await obtainPart(part, downloads, job);
    for (const [from, to] of Object.entries(part.files))
      await cp(join(source, from), join(folder, to), { recursive: true });
    for (const name of part.besideLlama) {
      for (const target of await llamaFolders(folder)) await copyFile(join(source, name), join(target, name));
    }
    if (part.licence) licences.push({ title: part.title, text: await readFile(join(source, part.licence), 'utf8') });
  }
  return licences;
}

/** Fills a folder with a game server that needs nothing installed. It can be made on any platform for any other. */
export async function assembleRuntime(folder: string, options: RuntimeOptions, job: Job): Promise<void> {
  const nativeLicences = await addNativeParts(folder, options, job);
  startStage(job, `Putting the server for ${platforms[options.platform]} together`);
  const files = await programFiles();
  await pLimit(filesAtOnce).map(files, async ([place, source]) => {
    await mkdir(dirname(join(folder, place)), { recursive: true });
    await copyFile(source, join(folder, place));
  });
  job.signal.throwIfAborted();
  // Offbook's own manifest is of no use there but for this.
  await writeFile(join(folder, 'app', 'package.json'), '{ "type": "module" }\n');
  await writeFile(
    join(folder, 'LICENCES.txt'),
    licencePage([...nativeLicences, ...(await packageLicences([...files.values()]))]),
  );
  const [name, script] = launcherFor(options.platform);
  await writeFile(join(folder, name), script, { mode: 0o755 });
}
