import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { OffbookError } from '../contract/errors';
import { modelIdFor, type ModelRecord } from '../contract/models';
import { startStage, type Job } from '../contract/progress';
import type { EnginePool } from '../engine/engine-pool';
import { digest } from '../store/digest';
import { listFolder, withLock } from '../store/files';
import type { ModelList } from '../store/model-list';
import { isCheckpointFile } from './convert/convert';
import { hashFiles } from './download';
import { fetchModel, type FetchedModel } from './fetch-model';
import { assertGguf, partsOf, stampOf } from './gguf-file';
import { parseSource, type Source } from './source';

export interface ModelServices {
  models: ModelList;
  engines: EnginePool;
}

export interface ModelRequest {
  source: string;
  quantisation?: string;
  name?: string;
}

/** Adds a model, or returns it if it is there already. */
export async function addModel(services: ModelServices, request: ModelRequest, job: Job): Promise<ModelRecord> {
  const source = await parseSource(request.source);
  const quantisation = (
    request.quantisation ?? (source.type === 'hub' ? source.quantisation : undefined)
  )?.toUpperCase();
  if (quantisation && !/^\w+$/.test(quantisation)) {
    throw new OffbookError('input', `"${quantisation}" is not a quantisation. Use a name such as Q4_K_M or Q8_0.`);
  }
  if (quantisation && (source.type === 'file' || source.type === 'url')) {
    throw new OffbookError('input', 'A GGUF is used as it is, so it takes no quantisation. Leave that out.');
  }
  const origin = await describeSource(source);
  const key = quantisation ? `${origin}:${quantisation}` : origin;

  const obtain = async (folder: string): Promise<ModelRecord> => {
    const known = (await services.models.all()).find(({ sources }) => sources.includes(key));
    const record =
      known && (await isUnchanged(known))
        ? known
        : await inspect(services, await fetchModel(source, quantisation, folder, job), job);
    if (record === known && (request.name ?? known.name) === known.name) return known;
    // A default quantisation answers for its explicit name too.
    const label = /-((?:I?Q\d|B?F\d\d)\w*)$/i.exec(record.name)?.[1];
    const keys = [key, ...(label && source.type !== 'file' ? [`${origin}:${label.toUpperCase()}`] : [])];
    return register(services.models, record, keys, request.name);
  };
  if (source.type === 'file') return obtain('');
  const title = source.type === 'hub' ? basename(source.repository) : source.type;
  const folder = join(services.models.folder, `${title}-${digest(key, 8)}`);
  // A second process that wants the same model waits here, and then finds it added.
  return withLock(folder, () => obtain(folder), 3600);
}

/** A folder is described with its files' dates, as authors retrain into the same one. */
async function describeSource(source: Source): Promise<string> {
  if (source.type === 'url') return `url#${digest(source.url)}`;
  if (source.type === 'hub') {
    return [source.repository, source.revision === 'main' ? [] : source.revision, source.file ?? (source.folder || [])]
      .flat()
      .join('/');
  }
  if (source.type === 'file') return source.path;
  const names = (await listFolder(source.path)).filter(isCheckpointFile);
  const stamps = await Promise.all(names.map((name) => stat(join(source.path, name))));
  return `${source.path}#${digest(
    stamps.map(({ size, mtimeMs }) => [size, mtimeMs]),
    8,
  )}`;
}

export async function isUnchanged(model: ModelRecord): Promise<boolean> {
  const stamp = await stampOf(model.path);
  return stamp?.bytes === model.bytes && stamp.modifiedAt === model.modifiedAt;
}

/** Loading proves that the file is whole, has a chat template and can be steered. */
async function inspect({ engines }: ModelServices, { path, name }: FetchedModel, job: Job): Promise<ModelRecord> {
  const stamp = await stampOf(path);
  if (!stamp) throw new OffbookError('missing', `A part of ${path} is missing. Put all its parts in one folder.`);
  await assertGguf(path);
  const hash = await hashFiles(partsOf(path), job.signal, startStage(job, 'Checking the model', stamp.bytes));
  const { architecture, layers, width } = await engines.open({ path, hash }).request('info', undefined, job);
  return { id: modelIdFor(hash), name, path, hash, ...stamp, sources: [], architecture, layers, width };
}

async function register(
  list: ModelList,
  record: ModelRecord,
  keys: string[],
  name: string | undefined,
): Promise<ModelRecord> {
  let added = record;
  await list.update((models) => {
    const same = models.find(({ id }) => id === record.id);
    // A record of an earlier file at this path describes bytes that are gone.
    const others = models.filter((other) => other !== same && other.path !== record.path);
    const sources = [...new Set([...(same?.sources ?? []), ...keys])];
    added = { ...record, name: name?.trim() || (same?.name ?? record.name), sources };
    const older = others.map((other) => ({
      ...other,
      // The name goes to the newest, as after retraining, so that scripts keep working.
      name: other.name.toLowerCase() === added.name.toLowerCase() ? `${other.name} (${other.id})` : other.name,
      sources: other.sources.filter((key) => !keys.includes(key)),
    }));
    return [...older, added];
  });
  return added;
}
