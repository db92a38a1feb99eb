import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import koffi from 'koffi';
import {
  getLlama,
  GgufInsights,
  LlamaJsonSchemaGrammar,
  LlamaLogLevel,
  readGgufFileInfo,
  type Llama,
} from 'node-llama-cpp';
import { OffbookError } from '../../contract/errors';
import type { EngineOptions } from '../protocol';
import { bind, type Bindings } from './bindings';
import { findLayoutMismatch, llamaRelease, type Pointer } from './structs';

export interface Backend {
  api: Bindings;
  /** `cpu`, `metal`, `cuda` or `vulkan`. */
  name: string;
  threads: number;
  threadPool: Pointer;
  /** How many layers of this file fit the GPU beside a context of this size. */
  gpuLayers(modelPath: string, contextSize: number): Promise<number>;
  grammarFor(schema: object): string;
  /** What llama.cpp first complained of. Its log arrives a moment after the call that failed. */
  firstError(): Promise<string>;
}

const backendChoices = { auto: 'auto', cpu: false, metal: 'metal', cuda: 'cuda', vulkan: 'vulkan' } as const;

/** Lets node-llama-cpp pick and register a back end, then binds to the libraries that it loaded. */
export async function startBackend({ cpuOnly, gpuBytes }: EngineOptions): Promise<Backend> {
  const choice = cpuOnly ? 'cpu' : (process.env.OFFBOOK_BACKEND ?? 'auto');
  if (!(choice in backendChoices)) {
    throw new OffbookError('input', `OFFBOOK_BACKEND must be one of ${Object.keys(backendChoices).join(', ')}.`);
  }
  let error: string | undefined;
  // Apple silicon has only the Metal build, which runs on the CPU when it is given no layer.
  const hasCpuBuild = process.platform !== 'darwin' || process.arch !== 'arm64';
  const llama = await getLlama({
    gpu: choice === 'cpu' && !hasCpuBuild ? 'metal' : backendChoices[choice as keyof typeof backendChoices],
    build: 'never',
    logLevel: LlamaLogLevel.error,
    logger: (_level, message) => void (error ??= message.trim().split('\n')[0]),
  });
  if (gpuBytes) await llama.setVramCap(gpuBytes);
  const api = bind({
    llama: loadedLibrary(llama, /^(lib)?llama(\.\w+)?\.v\d/),
    ggml: loadedLibrary(llama, /^(lib)?ggml(\.\w+)?\.v\d/),
    ggmlBase: loadedLibrary(llama, /^(lib)?ggml-base\./),
  });
  guardRelease(api);

  const threads = Number(process.env.OFFBOOK_THREADS) || Math.min(llama.cpuMathCores, availableParallelism());
  return {
    api,
    name: llama.gpu || 'cpu',
    threads,
    threadPool: newThreadPool(api, threads),
    async gpuLayers(modelPath, contextSize) {
      if (!llama.gpu || choice === 'cpu') return 0;
      const insights = await GgufInsights.from(await readGgufFileInfo(modelPath, { sourceType: 'filesystem' }), llama);
      // It throws where not even the context fits.
      const fit = await insights.configurationResolver
        .resolveModelGpuLayersV2({ fitContext: { contextSize } }, { defaultContextSwaFullCache: true })
        .catch(() => undefined);
      return fit?.gpuLayers ?? 0;
    },
    // The class is called directly because a step of work cannot wait for a promise.
    grammarFor: (schema) => new LlamaJsonSchemaGrammar(llama, schema as never).grammar,
    async firstError() {
      await new Promise((resolve) => setTimeout(resolve, 100));
      return error ?? 'llama.cpp gave no reason';
    },
  };
}

let sharedObjects: string[] | undefined;

function loadedLibrary(llama: Llama, name: RegExp): string {
  sharedObjects ??= (process.report.getReport() as { sharedObjects: string[] }).sharedObjects;
  const matches = sharedObjects.filter((path) => name.test(basename(path)));
  // A back end that was tried and passed over may still be mapped.
  const path = matches.find((match) => basename(match).includes(`.${llama.gpu}.`)) ?? matches.at(-1);
  if (!path) throw new OffbookError('engine', 'The llama.cpp libraries are missing. Run "npm install" again.');
  return path;
}

function guardRelease(api: Bindings): void {
  const mismatch = api.version().startsWith(llamaRelease)
    ? findLayoutMismatch({
        model: api.modelDefaults(),
        context: api.contextDefaults(),
        quantise: api.quantiseDefaults(),
      })
    : `version ${api.version()}`;
  if (mismatch) {
    throw new OffbookError(
      'engine',
      `The installed llama.cpp is not release ${llamaRelease} (${mismatch} differs). Run "npm install" again.`,
    );
  }
}

/** Without a pool, llama.cpp starts and joins its threads for every token and every captured layer. */
function newThreadPool(api: Bindings, threads: number): Pointer {
  const params = Buffer.alloc(1024);
  api.threadDefaults(params, threads);
  const create = api.backendFunction(api.backendByName('CPU'), 'ggml_threadpool_new');
  return koffi.call(create, koffi.proto('void *', ['void *']), params) as Pointer;
}
