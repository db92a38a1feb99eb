import koffi from 'koffi';
import type { Fields, Pointer } from './structs';

export interface LibraryPaths {
  llama: string;
  ggml: string;
  ggmlBase: string;
}

export interface Batch {
  n_tokens: number;
  token: Pointer;
  embd: Pointer | null;
  pos: Pointer;
  n_seq_id: Pointer;
  seq_id: Pointer;
  logits: Pointer;
}

/** The part of llama.cpp's C API that the engine calls. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the table is its own type
export function bind(paths: LibraryPaths) {
  const from = (path: string): (<Signature>(prototype: string) => Signature) => {
    const library = koffi.load(path);
    return <Signature>(prototype: string): Signature => library.func(prototype) as Signature;
  };
  const llama = from(paths.llama);
  const ggml = from(paths.ggml);
  const base = from(paths.ggmlBase);
  type Count = (handle: Pointer) => number;
  type Test = (handle: Pointer) => boolean;
  type Get = (handle: Pointer) => Pointer;
  type Free = (handle: Pointer) => void;

  return {
    version: llama<() => string>('const char *llama_version()'),
    modelDefaults: llama<() => Fields>('ModelParams llama_model_default_params()'),
    contextDefaults: llama<() => Fields>('ContextParams llama_context_default_params()'),
    quantiseDefaults: llama<() => Fields>('QuantiseParams llama_model_quantize_default_params()'),
    quantise: llama<(from: string, to: string, params: Fields) => number>(
      'uint32 llama_model_quantize(const char *, const char *, const QuantiseParams *)',
    ),

    loadModel: llama<(path: string, params: Fields) => Pointer | null>(
      'void *llama_model_load_from_file(const char *, ModelParams)',
    ),
    loadAdapter: llama<(model: Pointer, path: string) => Pointer | null>(
      'void *llama_adapter_lora_init(void *, const char *)',
    ),
    layerCount: llama<Count>('int32 llama_model_n_layer(void *)'),
    width: llama<Count>('int32 llama_model_n_embd(void *)'),
    trainedContext: llama<Count>('int32 llama_model_n_ctx_train(void *)'),
    slidingWindow: llama<Count>('int32 llama_model_n_swa(void *)'),
    isRecurrent: llama<Test>('bool llama_model_is_recurrent(void *)'),
    isHybrid: llama<Test>('bool llama_model_is_hybrid(void *)'),
    metadata: llama<(model: Pointer, key: string, into: Buffer, size: number) => number>(
      'int32 llama_model_meta_val_str(void *, const char *, void *, size_t)',
    ),
    chatTemplate: llama<(model: Pointer, name: null) => string | null>(
      'const char *llama_model_chat_template(void *, const char *)',
    ),

    vocabulary: llama<Get>('void *llama_model_get_vocab(void *)'),
    vocabularySize: llama<Count>('int32 llama_vocab_n_tokens(void *)'),
    bos: llama<Count>('int32 llama_vocab_bos(void *)'),
    eos: llama<Count>('int32 llama_vocab_eos(void *)'),
    addsBos: llama<Test>('bool llama_vocab_get_add_bos(void *)'),
    endsReply: llama<(vocabulary: Pointer, token: number) => boolean>('bool llama_vocab_is_eog(void *, int32)'),
    tokenText: llama<(vocabulary: Pointer, token: number) => string>('const char *llama_vocab_get_text(void *, int32)'),
    tokenAttributes: llama<(vocabulary: Pointer, token: number) => number>('int32 llama_vocab_get_attr(void *, int32)'),
    tokenise: llama<
      (
        vocabulary: Pointer,
        text: Buffer,
        size: number,
        into: Int32Array,
        room: number,
        bos: false,
        special: true,
      ) => number
    >('int32 llama_tokenize(void *, void *, int32, void *, int32, bool, bool)'),
    piece: llama<(vocabulary: Pointer, token: number, into: Buffer, room: number, strip: 0, special: false) => number>(
      'int32 llama_token_to_piece(void *, int32, void *, int32, int32, bool)',
    ),

    newContext: llama<(model: Pointer, params: Fields) => Pointer | null>(
      'void *llama_init_from_model(void *, ContextParams)',
    ),
    freeContext: llama<Free>('void llama_free(void *)'),
    attachThreads: llama<(context: Pointer, pool: Pointer, batchPool: null) => void>(
      'void llama_attach_threadpool(void *, void *, void *)',
    ),
    setAdapters: llama<(context: Pointer, adapters: Pointer[], count: number, scales: number[]) => number>(
      'int32 llama_set_adapters_lora(void *, void **, size_t, float *)',
    ),
    newBatch: llama<(tokens: number, embeddings: 0, sequences: number) => Batch>(
      'Batch llama_batch_init(int32, int32, int32)',
    ),
    decode: llama<(context: Pointer, batch: Batch) => number>('int32 llama_decode(void *, Batch)'),
    logits: llama<(context: Pointer, row: number) => Pointer>('void *llama_get_logits_ith(void *, int32)'),
    setControlVector: llama<
      (
        context: Pointer,
        data: Float32Array | null,
        length: number,
        width: number,
        first: number,
        last: number,
      ) => number
    >('int32 llama_set_adapter_cvec(void *, void *, size_t, int32, int32, int32)'),

    memory: llama<Get>('void *llama_get_memory(void *)'),
    removeSequence: llama<(memory: Pointer, sequence: number, start: number, end: number) => boolean>(
      'bool llama_memory_seq_rm(void *, int32, int32, int32)',
    ),
    copySequence: llama<(memory: Pointer, from: number, to: number, start: number, end: number) => void>(
      'void llama_memory_seq_cp(void *, int32, int32, int32, int32)',
    ),
    sequenceSize: llama<(context: Pointer, sequence: number) => number>(
      'size_t llama_state_seq_get_size(void *, int32)',
    ),
    saveSequence: llama<(context: Pointer, into: Buffer, size: number, sequence: number) => number>(
      'size_t llama_state_seq_get_data(void *, void *, size_t, int32)',
    ),
    restoreSequence: llama<(context: Pointer, state: Buffer, size: number, sequence: number) => number>(
      'size_t llama_state_seq_set_data(void *, void *, size_t, int32)',
    ),

    newChain: llama<(params: Fields) => Pointer>('void *llama_sampler_chain_init(SamplerChainParams)'),
    addToChain: llama<(chain: Pointer, sampler: Pointer) => void>('void llama_sampler_chain_add(void *, void *)'),
    freeSampler: llama<Free>('void llama_sampler_free(void *)'),
    sample: llama<(chain: Pointer, context: Pointer, row: number) => number>(
      'int32 llama_sampler_sample(void *, void *, int32)',
    ),
    applySampler: llama<(sampler: Pointer, candidates: Fields) => void>(
      'void llama_sampler_apply(void *, Candidates *)',
    ),
    acceptToken: llama<(sampler: Pointer, token: number) => void>('void llama_sampler_accept(void *, int32)'),
    grammar: llama<(vocabulary: Pointer, grammar: string, root: 'root') => Pointer | null>(
      'void *llama_sampler_init_grammar(void *, const char *, const char *)',
    ),
    greedy: llama<() => Pointer>('void *llama_sampler_init_greedy()'),
    draw: llama<(seed: number) => Pointer>('void *llama_sampler_init_dist(uint32)'),
    topK: llama<(k: number) => Pointer>('void *llama_sampler_init_top_k(int32)'),
    topP: llama<(p: number, keep: 1) => Pointer>('void *llama_sampler_init_top_p(float, size_t)'),
    minP: llama<(p: number, keep: 1) => Pointer>('void *llama_sampler_init_min_p(float, size_t)'),
    temperature: llama<(temperature: number) => Pointer>('void *llama_sampler_init_temp(float)'),
    penalties: llama<(vocabularySize: number, window: number, repeat: number, frequency: 0, presence: 0) => Pointer>(
      'void *llama_sampler_init_penalties(int32, int32, float, float, float)',
    ),

    tensorName: base<(tensor: Pointer) => string>('const char *ggml_get_name(void *)'),
    readTensor: base<(tensor: Pointer, into: Float32Array, offset: number, size: number) => void>(
      'void ggml_backend_tensor_get(void *, void *, size_t, size_t)',
    ),
    writeTensor: base<(tensor: Pointer, from: Float32Array, offset: number, size: number) => void>(
      'void ggml_backend_tensor_set(void *, void *, size_t, size_t)',
    ),
    backendByName: ggml<(name: string) => Pointer>('void *ggml_backend_reg_by_name(const char *)'),
    backendFunction: base<(backend: Pointer, name: string) => Pointer>(
      'void *ggml_backend_reg_get_proc_address(void *, const char *)',
    ),
    threadDefaults: base<(into: Buffer, threads: number) => void>('void ggml_threadpool_params_init(void *, int32)'),
  };
}

export type Bindings = ReturnType<typeof bind>;
