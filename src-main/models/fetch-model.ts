import { mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { OffbookError, toFailure } from '../contract/errors';
import { startStage, type Job } from '../contract/progress';
import { quantisations, type Quantisation } from '../engine/protocol';
import { convertCheckpoint, isCheckpointFile, readSettings } from './convert/convert';
import { download } from './download';
import { partsOf } from './gguf-file';
import { chooseGguf, downloadAll, listRepository, noSuchGguf } from './hub';
import type { HubSource, Source } from './source';

export interface FetchedModel {
  path: string;
  name: string;
}

/** Gets a GGUF for the source. Whatever has to be downloaded or converted goes into `folder`. */
export async function fetchModel(
  source: Source,
  quantisation: string | undefined,
  folder: string,
  job: Job,
): Promise<FetchedModel> {
  switch (source.type) {
    case 'file':
      return named(partsOf(source.path)[0]!);
    case 'folder':
      return convert(source.path, basename(source.path), parseQuantisation(quantisation), folder, job);
    case 'hub':
      return fetchFromHub(source, quantisation, folder, job);
    case 'url': {
      const path = join(folder, basename(new URL(source.url).pathname).replace(/[^\w.-]/g, '_'));
      startStage(job, 'Downloading the model');
      await download({ url: source.url }, path, job.signal, () => undefined);
      return named(path);
    }
  }
}

function named(path: string): FetchedModel {
  return { path, name: basename(path).replace(/(-\d{5}-of-\d{5})?\.gguf$/i, '') };
}

function parseQuantisation(text: string | undefined): Quantisation | undefined {
  if (text === undefined || Object.hasOwn(quantisations, text)) return text as Quantisation | undefined;
  throw new OffbookError(
    'input',
    `Offbook cannot quantise to ${text}. Use one of ${Object.keys(quantisations).join(', ')}.`,
  );
}

async function convert(
  checkpoint: string,
  name: string,
  wanted: Quantisation | undefined,
  folder: string,
  job: Job,
): Promise<FetchedModel> {
  const path = join(folder, 'model.gguf');
  return { path, name: `${name}-${await convertCheckpoint(checkpoint, path, wanted, job)}` };
}

async function fetchFromHub(
  source: HubSource,
  quantisation: string | undefined,
  folder: string,
  job: Job,
): Promise<FetchedModel> {
  startStage(job, `Looking up ${source.repository}`);
  const files = await listRepository(source, job.signal);
  const parts = chooseGguf(files, source.file, quantisation);
  if (parts[0]) {
    await downloadAll(parts, folder, 'Downloading the model', job);
    return named(join(folder, basename(parts[0].path)));
  }

  const needed = files.filter(({ path }) => isCheckpointFile(path));
  const weights = needed.filter(({ path }) => path.endsWith('.safetensors'));
  if (source.file || weights.length === 0) throw noSuchGguf(source, files);
  const wanted = parseQuantisation(quantisation);
  const checkpoint = join(folder, 'checkpoint');
  await mkdir(checkpoint, { recursive: true });
  await downloadAll(
    needed.filter((file) => !weights.includes(file)),
    checkpoint,
    'Reading its settings',
    job,
  );
  await readSettings(checkpoint);
  await downloadAll(weights, checkpoint, 'Downloading the model', job);
  const discard = (): Promise<void> => rm(checkpoint, { recursive: true });
  const model = await convert(checkpoint, basename(source.repository), wanted, folder, job).catch(
    async (error: unknown) => {
      // After a refusal the download is of no use; after a stop or a full disk it is.
      if (toFailure(error).kind === 'model') await discard();
      throw error;
    },
  );
  await discard();
  return model;
}
