import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { Decompress } from 'fzstd';
import { extract } from 'tar';
import { z } from 'zod';
import { platformSchema, type Platform } from '../../contract/packs';
import { startStage, type Job } from '../../contract/progress';
import { download } from '../../models/download';
import { readArchive } from '../../store/archive';
import { ifPresent, withLock } from '../../store/files';
import { readJsonInput } from '../../store/input-files';
import { packageRoot } from '../../store/locations';

export const runtimeResources = join(packageRoot, 'resources', 'runtime');

/** A published archive of native code, and what a server takes from it. */
const partSchema = z.object({
  title: z.string(),
  url: z.string(),
  sha256: z.string(),
  bytes: z.number(),
  licence: z.string().optional(),
  /** From a file or folder in the archive to its place in the server's folder. */
  files: z.record(z.string(), z.string()).default({}),
  /** Windows looks for an add-on's libraries in the add-on's own folder, and not beside Node. */
  besideLlama: z.array(z.string()).default([]),
  vulkan: z.boolean().default(false),
});
export type Part = z.infer<typeof partSchema>;

export async function partsFor(platform: Platform): Promise<Part[]> {
  return z.record(platformSchema, z.array(partSchema)).parse(await readJsonInput(join(runtimeResources, 'parts.json')))[
    platform
  ];
}

function* inflated(zstd: Uint8Array): Generator<Buffer> {
  const step = 2 ** 18;
  const ready: Buffer[] = [];
  const decoder = new Decompress((chunk) => ready.push(Buffer.from(chunk)));
  for (let start = 0; start < zstd.length; start += step) {
    decoder.push(zstd.subarray(start, start + step), start + step >= zstd.length);
    yield* ready.splice(0);
  }
}

/** An npm package is a tar file. A conda package is a ZIP of two, in Zstandard, which take its place in turn. */
async function* tarsIn(archive: string, { url }: Part, signal: AbortSignal): AsyncGenerator<string> {
  if (!url.endsWith('.conda')) return void (yield archive);
  for (const zstd of readArchive(await readFile(archive), url, (path) => path.endsWith('.zst')).values()) {
    await writeFile(archive, inflated(zstd), { signal });
    yield archive;
  }
}

/** Gives the folder of the part's files, fetching them the first time. */
export async function obtainPart(part: Part, downloads: string, job: Job): Promise<string> {
  const folder = join(downloads, part.sha256.slice(0, 16));
  const wanted = [...Object.keys(part.files), ...part.besideLlama, part.licence];
  // Import libraries and the musl build serve no player.
  const filter = (path: string): boolean =>
    wanted.some((one) => `${path}/`.startsWith(`${one}/`)) && !/\.lib$|\/musl_/.test(path);
  const fetchOnce = async (): Promise<void> => {
    if (await ifPresent(stat(folder))) return;
    const [archive, draft] = [`${folder}.archive`, `${folder}.partial`];
    await download(part, archive, job.signal, startStage(job, `Fetching ${part.title.split(':')[0]}`, part.bytes));
    await mkdir(draft, { recursive: true });
    for await (const file of tarsIn(archive, part, job.signal)) {
      await extract({ file, cwd: draft, filter, strict: true, preserveOwner: false });
    }
    await rename(draft, folder);
    await rm(archive);
  };
  await withLock(downloads, fetchOnce, 3600);
  return folder;
}
