import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { CallOutput, ParsedInput } from '../contract/calls';
import { OffbookError } from '../contract/errors';
import type { ModelRecord } from '../contract/models';
import { platforms } from '../contract/packs';
import { startStage, type Job } from '../contract/progress';
import { hashFiles } from '../models/download';
import { partsOf, stampOf } from '../models/gguf-file';
import type { Services } from '../services';
import { ifPresent } from '../store/files';
import { typedPath } from '../store/input-files';
import { packFile, PackFolder } from '../store/pack-folder';
import { memoryNeeds } from './memory';
import { makePack } from './packing';

/** Whether the model still has to be copied. Another file of its name may be the author's only copy of something. */
async function lacksModel(folder: PackFolder, file: string, model: ModelRecord, signal: AbortSignal): Promise<boolean> {
  const path = join(folder.path, file);
  if (!(await ifPresent(stat(path)))) return true;
  if ((await hashFiles([path], signal)) === (await hashFiles(partsOf(model.path).slice(0, 1), signal))) {
    return !(await stampOf(path));
  }
  throw new OffbookError('input', `${path} is another model. Move it away, or choose another folder.`);
}

export async function exportPack(
  services: Services,
  request: ParsedInput<'packs.export'>,
  job: Job,
): Promise<CallOutput<'packs.export'>> {
  const folder = new PackFolder(typedPath(request.folder));
  await folder.claim(['kits', 'server', 'project.godot']);
  const { pack, floats, reader } = await makePack(services, request, job);
  const modelFiles = request.withModel ? partsOf(pack.model.file) : [];
  const copiesModel = request.withModel && (await lacksModel(folder, pack.model.file, reader.record, job.signal));
  const { vectors } = await folder.write(pack, floats);

  const parts: Record<string, string[]> = { 'Pack and engine kits': [packFile, vectors, 'kits'] };
  if (request.withModel) parts.Model = modelFiles;
  for (const [index, source] of (copiesModel ? partsOf(reader.record.path) : []).entries()) {
    startStage(job, 'Copying the model');
    await folder.copyIn(source, modelFiles[index]!);
  }
  for (const platform of new Set(request.runtimes)) {
    const { assembleRuntime } = await import('./runtime/assemble');
    const downloads = join(services.cache.folder, 'runtimes');
    const name = `server/${platform}`;
    await folder.replace(name, (draft) =>
      assembleRuntime(draft, { platform, cpuOnly: request.cpuOnly, downloads }, job),
    );
    parts[`Server for ${platforms[platform]}`] = [name];
  }

  const sizeOf = async (names: string[]): Promise<number> =>
    (await Promise.all(names.map((name) => folder.size(name)))).reduce((sum, size) => sum + size);
  return {
    id: pack.id,
    folder: folder.path,
    characters: pack.characters.map(({ id, name }) => ({ id, name })),
    files: Object.values(parts).flatMap((names) => names.map((name) => join(folder.path, name))),
    parts: await Promise.all(
      Object.entries(parts).map(async ([name, names]) => ({ name, bytes: await sizeOf(names) })),
    ),
    memory: memoryNeeds(pack),
  };
}
