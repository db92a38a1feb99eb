import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { OffbookError } from '../contract/errors';
import { ifPresent } from '../store/files';

export interface HubSource {
  type: 'hub';
  repository: string;
  revision: string;
  /** Empty for the top of the repository. */
  folder: string;
  file?: string;
  /** From `owner/name:Q4_K_M`, as llama.cpp and Ollama write it. */
  quantisation?: string;
}
export type Source = HubSource | { type: 'file' | 'folder'; path: string } | { type: 'url'; url: string };

export function hubUrl(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

const hubPath = /^(\w[\w.-]*\/\w[\w.-]*)(?::(\w+)|\/(?:tree|blob|resolve)\/([^/]+)(?:\/(.+?))?)?\/?$/;

/** Understands a hub name or an address; a path is left to `parseSource`. */
export function parseRemote(text: string): Source | undefined {
  const onHub = text.replace(/^(?:(?:https?:\/\/)?(?:www\.)?(?:huggingface\.co|hf\.co)\/|hf:(?:\/\/)?)/i, '');
  const [, repository, quantisation, revision = 'main', file] = hubPath.exec(onHub.replace(/[?#].*/, '')) ?? [];
  if (repository && !/\.gguf$/i.test(repository)) {
    const isGguf = file !== undefined && /\.gguf$/i.test(file);
    // The address of config.json or of the weights means their folder.
    const folder = isGguf ? '' : (file ?? '').replace(/(^|\/)[^/]*\.(json|safetensors|md)$/i, '');
    return {
      type: 'hub',
      repository,
      revision: decodeURIComponent(revision),
      quantisation,
      folder: decodeURIComponent(folder),
      file: isGguf ? decodeURIComponent(file) : undefined,
    };
  }
  return /^https?:\/\/[^?#]+\.gguf([?#]|$)/i.test(text) && URL.canParse(text) ? { type: 'url', url: text } : undefined;
}

export async function parseSource(typed: string): Promise<Source> {
  // Windows' "Copy as path" adds quotes.
  const text = typed.trim().replace(/^"(.*)"$/, '$1');
  const path = resolve(text.replace(/^~(?=[/\\])/, homedir));
  const info = text && !/^https?:/i.test(text) ? await ifPresent(stat(path)) : undefined;
  if (info) return { type: info.isDirectory() ? 'folder' : 'file', path };
  if (/^https?:\/\/[^/]*@/i.test(text)) {
    throw new OffbookError('input', 'An address cannot hold a user name or password. Download the file, and add that.');
  }
  const remote = parseRemote(text);
  if (remote) return remote;
  throw new OffbookError(
    'missing',
    `"${text}" is not a file, a folder, a Hugging Face name such as owner/model, or the address of a GGUF. Check it.`,
  );
}
