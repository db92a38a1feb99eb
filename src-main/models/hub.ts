import { basename, join } from 'node:path';
import { HubApiError, listFiles } from '@huggingface/hub';
import { OffbookError } from '../contract/errors';
import { startStage, type Job } from '../contract/progress';
import { assertFreeSpace } from './convert/convert';
import { download, networkFailure, refusedBy, type RemoteFile } from './download';
import { partsOf } from './gguf-file';
import { hubUrl, type HubSource } from './source';

export interface HubFile extends RemoteFile {
  path: string;
  bytes: number;
}

export async function listRepository(
  { repository, revision, folder }: HubSource,
  signal: AbortSignal,
): Promise<HubFile[]> {
  const accessToken = process.env.HF_TOKEN || undefined;
  const headers = accessToken ? { authorization: `Bearer ${accessToken}` } : undefined;
  const base = `${hubUrl()}/${repository}`;
  const files: HubFile[] = [];
  try {
    const entries = listFiles({
      repo: { type: 'model', name: repository },
      revision: encodeURIComponent(revision),
      recursive: true,
      hubUrl: hubUrl(),
      accessToken,
      fetch: (url, init) => fetch(url, { ...init, signal }),
    });
    for await (const { type, path, size, lfs } of entries) {
      const url = `${base}/resolve/${[revision, ...path.split('/')].map(encodeURIComponent).join('/')}`;
      const prefix = folder && `${folder}/`;
      if (type === 'file' && path.startsWith(prefix))
        files.push({ path: path.slice(prefix.length), url, headers, bytes: size, sha256: lfs?.oid });
    }
  } catch (error) {
    throw error instanceof HubApiError ? refusedBy(base, error.statusCode) : networkFailure(base, error);
  }
  return files;
}

/** The GGUF that was asked for, or a laptop-sized one, with all its parts. Empty when there is none to be had. */
export function chooseGguf(files: HubFile[], named: string | undefined, quantisation: string | undefined): HubFile[] {
  // An mmproj file is a model's vision half, not a model.
  const candidates = files.filter(({ path }) => /\.gguf$/i.test(path) && !/mmproj/i.test(path));
  const labelled = (label: string): HubFile | undefined =>
    candidates.find(({ path }) => new RegExp(`(^|[-_./])${label}(-\\d+-of-\\d+)?\\.gguf$`, 'i').test(path));
  const preferred = (): HubFile | undefined =>
    ['Q4_K_M', 'Q5_K_M', 'Q4_0', 'Q8_0'].map(labelled).find(Boolean) ??
    (candidates.length === 1 ? candidates[0] : undefined);
  const chosen = named
    ? candidates.find(({ path }) => path === named)
    : quantisation
      ? labelled(quantisation)
      : preferred();
  return chosen ? partsOf(chosen.path).flatMap((part) => files.filter(({ path }) => path === part)) : [];
}

export function noSuchGguf(source: HubSource, files: HubFile[]): OffbookError {
  const names = files.map(({ path }) => path).filter((path) => /\.gguf$/i.test(path));
  const remedy =
    names.length > 0
      ? `Give the address of one of: ${names.slice(0, 12).join(', ')}.`
      : 'Choose a repository with GGUF or safetensors files.';
  return new OffbookError('missing', `${source.repository} has no model file that fits. ${remedy}`);
}

export async function downloadAll(files: HubFile[], folder: string, stage: string, job: Job): Promise<void> {
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  await assertFreeSpace(folder, total);
  const advance = startStage(job, stage, total);
  let done = 0;
  for (const file of files) {
    await download(file, join(folder, basename(file.path)), job.signal, (bytes) => advance(done + bytes));
    done += file.bytes;
  }
}
