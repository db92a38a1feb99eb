import { totalmem } from 'node:os';
import { join } from 'node:path';
import { promptVersion } from '../characters/prompt';
import { OffbookError } from '../contract/errors';
import type { ModelRecord } from '../contract/models';
import type { Pack } from '../contract/packs';
import type { EngineOptions } from '../engine/protocol';
import { hashFiles } from '../models/download';
import { partsOf, stampOf } from '../models/gguf-file';
import { memoryNeeds } from '../packs/memory';

export interface LoadOptions {
  /** The model's file, where it is not in the pack's folder. */
  model?: string;
  /** Models to fall back on, by their hash. */
  knownModels?: ModelRecord[];
  cpu?: boolean;
  /** In MB, as is `cacheMemory`. */
  gpuMemory?: number;
  cacheMemory?: number;
  context?: number;
}

export function assertPlayable({ prompt }: Pack): void {
  if (prompt.version === promptVersion) return;
  throw new OffbookError(
    'input',
    `This pack has prompt version ${prompt.version}, and this server plays ${promptVersion}. Export both again.`,
  );
}

/** The path of the very file that the pack was tuned on. */
export async function findModel(
  folder: string,
  { model }: Pack,
  options: LoadOptions,
  signal: AbortSignal,
): Promise<string> {
  const known = options.knownModels?.find(({ hash }) => hash === model.hash)?.path;
  for (const path of options.model ? [options.model] : [join(folder, model.file), ...(known ? [known] : [])]) {
    const stamp = await stampOf(path);
    if (!stamp) continue;
    if (stamp.bytes === model.bytes && (await hashFiles(partsOf(path), signal)) === model.hash) return path;
    throw new OffbookError(
      'model',
      `${path} is not the file that this pack was tuned on. Give ${model.name}, or export with the model.`,
    );
  }
  throw new OffbookError(
    'missing',
    `The pack needs ${model.name}, which is not at ${options.model ?? join(folder, model.file)}. Put it there, name it with --model, or export with the model.`,
  );
}

export function engineOptionsFor(
  pack: Pack,
  { cpu, gpuMemory, cacheMemory, context = pack.context }: LoadOptions,
): EngineOptions {
  return {
    context,
    cpuOnly: cpu || gpuMemory === 0,
    gpuBytes: gpuMemory && gpuMemory * 1e6,
    parkingBytes: cacheMemory === undefined ? Math.min(memoryNeeds(pack).cache, totalmem() / 4) : cacheMemory * 1e6,
  };
}
