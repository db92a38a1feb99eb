import koffi from 'koffi';

// These mirror llama.h and ggml.h of the pinned release. `findLayoutMismatch` checks them at start-up.

export const llamaRelease = '0.4.0';

export type Pointer = bigint;
export type Fields = Record<string, number | boolean | Pointer | null>;

function fields(type: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(' ').map((name) => [name, type]));
}

koffi.struct('ModelParams', {
  ...fields('void *', 'devices tensor_buft_overrides'),
  ...fields('int32', 'n_gpu_layers split_mode load_mode lazy_mode main_gpu'),
  ...fields('void *', 'tensor_split progress_callback progress_callback_user_data kv_overrides'),
  ...fields('bool', 'vocab_only check_tensors use_extra_bufts no_host no_alloc load_mtp'),
});

koffi.struct('ContextParams', {
  ...fields('uint32', 'n_ctx n_batch n_ubatch n_seq_max n_rs_seq n_outputs_max n_outputs_max_per_seq'),
  ...fields(
    'int32',
    'n_threads n_threads_batch ctx_type rope_scaling_type pooling_type attention_type flash_attn_type',
  ),
  ...fields('float', 'rope_freq_base rope_freq_scale yarn_ext_factor yarn_attn_factor yarn_beta_fast yarn_beta_slow'),
  yarn_orig_ctx: 'uint32',
  defrag_thold: 'float',
  ...fields('void *', 'cb_eval cb_eval_user_data'),
  ...fields('int32', 'type_k type_v'),
  ...fields('void *', 'abort_callback abort_callback_data'),
  ...fields('bool', 'embeddings offload_kqv no_perf op_offload swa_full kv_unified'),
  samplers: 'void *',
  n_samplers: 'size_t',
  ctx_other: 'void *',
});

koffi.struct('QuantiseParams', {
  ...fields('int32', 'nthread ftype output_tensor_type token_embedding_type'),
  ...fields('bool', 'allow_requantize quantize_output_tensor only_copy pure keep_split dry_run'),
  ...fields('void *', 'imatrix kv_overrides tt_overrides prune_layers'),
  max_buf_size: 'size_t',
});

koffi.struct('Batch', { n_tokens: 'int32', ...fields('void *', 'token embd pos n_seq_id seq_id logits') });

koffi.struct('Candidates', { data: 'void *', size: 'size_t', selected: 'int64', sorted: 'bool' });

koffi.struct('SamplerChainParams', { no_perf: 'bool' });

/** Only the start of `ggml_tensor`; the rest is reached through ggml's own functions. */
export const tensorHead = koffi.struct({
  type: 'int32',
  buffer: 'void *',
  ne: koffi.array('int64', 4, 'Array'),
  nb: koffi.array('size_t', 4, 'Array'),
});

export interface TensorHead {
  type: number;
  ne: [number, number, number, number];
  nb: [number, number, number, number];
}

export const evalCallback = koffi.pointer(koffi.proto('bool EvalCallback(void *tensor, bool ask, void *data)'));

export interface DefaultParams {
  model: Fields;
  context: Fields;
  quantise: Fields;
}

/** Defaults from the start, middle and end of each struct: a shifted field would read as something else. */
const knownDefaults: DefaultParams = {
  model: { n_gpu_layers: -1, split_mode: 1, load_mode: -1, vocab_only: false, use_extra_bufts: true, no_host: false },
  context: { n_ctx: 512, n_batch: 2048, n_seq_max: 1, defrag_thold: -1, type_v: 1, swa_full: true, kv_unified: false },
  quantise: { ftype: 7, allow_requantize: false, quantize_output_tensor: true, max_buf_size: 8 * 2 ** 30 },
};

/** Names the first field that does not hold its known default, if any. */
export function findLayoutMismatch(defaults: DefaultParams): string | undefined {
  for (const struct of ['model', 'context', 'quantise'] as const) {
    for (const [field, expected] of Object.entries(knownDefaults[struct])) {
      if (defaults[struct][field] !== expected) return `${struct}.${field}`;
    }
  }
  return undefined;
}
