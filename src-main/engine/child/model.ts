import koffi from 'koffi';
import { OffbookError } from '../../contract/errors';
import { longestContext } from '../../contract/limits';
import type { EngineOptions, ModelInfo } from '../protocol';
import type { Backend } from './backend';
import { ChatTemplate } from './chat-template';
import { Encoder } from './encoder';
import type { Pointer } from './structs';
import { Vocabulary } from './vocabulary';

/** A list of nothing but its closing null. */
const noDevices = koffi.alloc('void *', 1) as Pointer;
const loadModes = { auto: -1, read: 0 };

export interface Model {
  handle: Pointer;
  /** A LoRA adapter, applied to every pass. */
  adapter: Pointer | null;
  info: ModelInfo;
  vocabulary: Vocabulary;
  encoder: Encoder;
  /** Has layers that keep one running state, rather than a cache cell per token. */
  recurrent: boolean;
  /** Whether a decoded sequence can serve for any of its prefixes. A running state or a sliding window forgets. */
  rewinds: boolean;
  /**
   * Whether a pass may end below the top layer. A recurrent pass also moves other sequences' states, layer by
   * layer, and experts that are split across devices need routing that a stopped pass never computed.
   */
  stopsEarly: boolean;
  /** A purely recurrent model splits a batch unless its sequence ids are consecutive, which would lose track of rows. */
  capturesInBatches: boolean;
}

export async function loadModel(
  backend: Backend,
  path: string,
  { adapterPath, context = longestContext }: EngineOptions,
): Promise<Model> {
  const { api } = backend;
  const gpuLayers = await backend.gpuLayers(path, context);
  const handle = api.loadModel(path, {
    ...api.modelDefaults(),
    n_gpu_layers: gpuLayers,
    // An empty list, or llama.cpp would still send large batches to the GPU.
    devices: gpuLayers === 0 ? noDevices : null,
    // The CPU repacks weights, so mapping the file as well would hold them in memory twice.
    load_mode: gpuLayers === 0 ? loadModes.read : loadModes.auto,
  });
  if (!handle) {
    const reason = await backend.firstError();
    throw new OffbookError('model', `The model could not be loaded (${reason}). Get the file again, or use another.`);
  }

  const adapter = adapterPath ? api.loadAdapter(handle, adapterPath) : null;
  if (adapterPath && !adapter) {
    const reason = await backend.firstError();
    throw new OffbookError(
      'model',
      `The LoRA adapter could not be loaded (${reason}). Use a GGUF one made for this model.`,
    );
  }

  const template = api.chatTemplate(handle, null);
  if (!template) {
    throw new OffbookError('model', 'This model has no chat template. Use its "Instruct" or "Chat" version.');
  }
  const vocabulary = new Vocabulary(api, handle);
  const specialTokens = { bos_token: vocabulary.bosText, eos_token: vocabulary.eosText };
  const metadata = (key: string): string => {
    const value = Buffer.alloc(128);
    return value.toString('utf8', 0, Math.max(0, api.metadata(handle, key, value, value.length)));
  };
  const architecture = metadata('general.architecture');
  const layers = api.layerCount(handle);
  const contextLimit = Math.min(api.trainedContext(handle), context);
  const splitExperts =
    backend.name !== 'cpu' && gpuLayers <= layers && Number(metadata(`${architecture}.expert_count`)) > 0;
  const recurrent = api.isRecurrent(handle) || api.isHybrid(handle);
  return {
    handle,
    adapter,
    vocabulary,
    encoder: new Encoder(vocabulary, new ChatTemplate(template, specialTokens), contextLimit),
    recurrent,
    rewinds: !recurrent && api.slidingWindow(handle) === 0,
    stopsEarly: !recurrent && !splitExperts,
    capturesInBatches: !api.isRecurrent(handle),
    info: {
      architecture,
      layers,
      width: api.width(handle),
      contextLimit,
      backend: gpuLayers === 0 ? 'cpu' : backend.name,
      chatTemplate: template,
    },
  };
}
