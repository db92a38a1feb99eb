import { z } from 'zod';
import { describeIssue } from '../../contract/errors';
import { typed, type Metadata } from './gguf-writer';
import { cannotConvert } from './refusal';

const count = z.number().int().positive();
const tokenIds = z.union([z.number(), z.array(z.number())]).nullish();

const ropeSchema = z.looseObject({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: z.number().optional(),
  factor: z.number().default(1),
  low_freq_factor: z.number().default(1),
  high_freq_factor: z.number().default(4),
  original_max_position_embeddings: z.number().default(8192),
});

const configSchema = z.looseObject({
  model_type: z.enum(['llama', 'mistral'], 'only the Llama family, "llama" and "mistral", is converted'),
  hidden_size: count,
  intermediate_size: count,
  num_hidden_layers: count.max(512),
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  vocab_size: count.max(2 ** 21),
  max_position_embeddings: count,
  sliding_window: count.nullish(),
  rms_norm_eps: z.number().default(1e-6),
  rope_theta: z.number().optional(),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  tie_word_embeddings: z.boolean().default(false),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  bos_token_id: tokenIds,
  eos_token_id: tokenIds,
  hidden_act: z.literal('silu', 'only silu is supported').optional(),
  rope_interleaved: z.literal(false, 'is not supported').optional(),
  partial_rotary_factor: z.literal(1, 'is not supported').optional(),
  quantization_config: z.null('its weights are already quantised').optional(),
  auto_map: z.null('it needs its own Python code').optional(),
});

export type LlamaConfig = z.infer<typeof configSchema> & { keyValueHeads: number; headSize: number };

export function parseLlamaConfig(json: unknown): LlamaConfig {
  const result = configSchema.safeParse(json);
  if (!result.success) throw cannotConvert(`in config.json, ${describeIssue(result.error)}`);
  const config = result.data;
  return {
    ...config,
    keyValueHeads: config.num_key_value_heads ?? config.num_attention_heads,
    headSize: config.head_dim ?? config.hidden_size / config.num_attention_heads,
  };
}

function ropeBase(config: LlamaConfig): number {
  return config.rope_parameters?.rope_theta ?? config.rope_theta ?? 10_000;
}

/** What each rotary frequency is divided by; nothing for an unscaled model. */
export function ropeDivisors(config: LlamaConfig): Float32Array | undefined {
  const rope = config.rope_parameters ?? config.rope_scaling;
  const type = rope?.rope_type ?? rope?.type ?? 'default';
  if (!rope || type === 'default') return undefined;
  if (type !== 'linear' && type !== 'llama3') throw cannotConvert(`it uses ${type} position scaling`);
  return Float32Array.from({ length: config.headSize / 2 }, (_, pair) => {
    if (type === 'linear') return rope.factor;
    // Llama 3 slows the frequencies that turn less than a few times over its original context.
    const turns =
      rope.original_max_position_embeddings / (2 * Math.PI * ropeBase(config) ** ((2 * pair) / config.headSize));
    const kept = Math.min(
      1,
      Math.max(0, (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor)),
    );
    return 1 / (kept + (1 - kept) / rope.factor);
  });
}

export function configMetadata(config: LlamaConfig): Metadata {
  // llama.cpp's Llama has no sliding window, so it is exact only within one.
  const context = Math.min(config.max_position_embeddings, config.sliding_window ?? Infinity);
  return {
    'general.architecture': typed.text('llama'),
    'llama.block_count': typed.count(config.num_hidden_layers),
    'llama.context_length': typed.count(context),
    'llama.embedding_length': typed.count(config.hidden_size),
    'llama.feed_forward_length': typed.count(config.intermediate_size),
    'llama.vocab_size': typed.count(config.vocab_size),
    'llama.attention.head_count': typed.count(config.num_attention_heads),
    'llama.attention.head_count_kv': typed.count(config.keyValueHeads),
    'llama.attention.key_length': typed.count(config.headSize),
    'llama.attention.value_length': typed.count(config.headSize),
    'llama.attention.layer_norm_rms_epsilon': typed.float(config.rms_norm_eps),
    'llama.rope.dimension_count': typed.count(config.headSize),
    'llama.rope.freq_base': typed.float(ropeBase(config)),
  };
}
