import { readFile, rm, stat, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { OffbookError } from '../../contract/errors';
import { startStage, type Job } from '../../contract/progress';
import { Engine } from '../../engine/engine';
import type { Quantisation } from '../../engine/protocol';
import { ifPresent, listFolder } from '../../store/files';
import { checkShape, readJsonInput } from '../../store/input-files';
import { byteSize, elementCount, writeGguf, type Metadata, type Tensor } from './gguf-writer';
import { configMetadata, parseLlamaConfig } from './llama-config';
import { convertTensors } from './llama-tensors';
import { cannotConvert } from './refusal';
import { readSafetensors } from './safetensors';
import { tokenizerConfigSchema, tokenizerMetadata } from './tokenizer';
import { assertSameTokens } from './tokenizer-check';

const indexFile = 'model.safetensors.index.json';

/** The files of a repository that conversion reads. */
export function isCheckpointFile(name: string): boolean {
  const settings = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'chat_template.jinja', indexFile];
  return settings.includes(name) || /^model(-\d+-of-\d+)?\.safetensors$/.test(name);
}

async function readJson(folder: string, name: string): Promise<unknown> {
  const path = join(folder, name);
  if (!(await ifPresent(stat(path)))) throw cannotConvert(`it has no ${name}`);
  return readJsonInput(path);
}

/** Reads all but the weights, so that a model can be refused before they are downloaded. */
export async function readSettings(
  folder: string,
): Promise<{ metadata: Metadata; config: ReturnType<typeof parseLlamaConfig>; tokenizer: object }> {
  const config = parseLlamaConfig(await readJson(folder, 'config.json'));
  const tokenizer = (await readJson(folder, 'tokenizer.json')) as object;
  const settingsJson = await readJson(folder, 'tokenizer_config.json');
  const settings = checkShape(tokenizerConfigSchema, settingsJson, 'tokenizer_config.json', 'a tokenizer config');
  settings.chat_template =
    (await ifPresent(readFile(join(folder, 'chat_template.jinja'), 'utf8'))) ?? settings.chat_template;
  return {
    config,
    tokenizer,
    metadata: { ...configMetadata(config), ...tokenizerMetadata(tokenizer, settings, config) },
  };
}

async function readWeights(folder: string): Promise<Tensor[]> {
  const names = await listFolder(folder);
  const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });
  const indexed = names.includes(indexFile) && !names.includes('model.safetensors');
  const listed = indexed
    ? Object.values(checkShape(indexSchema, await readJson(folder, indexFile), indexFile, 'a weight index').weight_map)
    : ['model.safetensors'];
  const missing = listed.find((name) => !names.includes(name));
  if (missing) throw cannotConvert(`it has no ${missing}`);
  return (await Promise.all([...new Set(listed)].map((name) => readSafetensors(join(folder, name))))).flat();
}

export async function assertFreeSpace(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= bytes) return;
  throw new OffbookError(
    'storage',
    `This needs ${(bytes / 1e9).toFixed(1)} GB free in ${folder}. Free some space, or set OFFBOOK_MODELS to another disk.`,
  );
}

/** Converts a Llama-family folder to a GGUF at `to`. Nothing is left there unless it passes its checks. */
export async function convertCheckpoint(
  folder: string,
  to: string,
  wanted: Quantisation | undefined,
  job: Job,
): Promise<Quantisation> {
  const { config, tokenizer, metadata } = await readSettings(folder);
  const tensors = convertTensors(config, await readWeights(folder));
  const bytes = tensors.reduce((sum, tensor) => sum + byteSize(tensor), 0);
  const parameters = tensors.reduce((sum, tensor) => sum + elementCount(tensor), 0);
  // Small models lose much at four bits, and save little.
  const quantisation = wanted ?? (parameters < 1e9 ? 'Q8_0' : 'Q4_K_M');
  await assertFreeSpace(dirname(to), bytes * 1.6);

  const whole = `${to}.whole`;
  let leftOver = [whole, to];
  const engines = { quantiser: new Engine(), checker: new Engine(to) };
  const { signal } = job;
  try {
    await writeGguf(whole, metadata, tensors, { signal, onWritten: startStage(job, 'Converting the model', bytes) });

    // llama.cpp reports no progress, but its output grows at a steady pace.
    const expected =
      (parameters * Number(/\d+/.exec(quantisation)?.[0] ?? 8) * (quantisation[0] === 'Q' ? 1.2 : 1)) / 8;
    const advance = startStage(job, `Shrinking it to ${quantisation}`, expected);
    const watch = setInterval(() => {
      stat(to).then(
        ({ size }) => advance(Math.min(size, expected * 0.99)),
        () => undefined,
      );
    }, 300);
    await engines.quantiser
      .request('quantise', { from: whole, to, quantisation }, { signal })
      .finally(() => clearInterval(watch));

    startStage(job, 'Checking its tokenizer');
    await assertSameTokens(engines.checker, tokenizer, signal);
    leftOver = [whole];
    return quantisation;
  } finally {
    for (const engine of Object.values(engines)) engine.close();
    // Windows holds a file for a moment after its reader has gone.
    await Promise.all(leftOver.map((path) => rm(path, { force: true, recursive: true, maxRetries: 5 })));
  }
}
