import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { byteAlphabet, byteTokens, randomFloats } from './random';

const template =
  '{{ bos_token }}{% for m in messages %}<|turn|>{{ m.role }}\n{{ m.content }}{{ eos_token }}{% endfor %}<|turn|>assistant\n';

function tokenizer(base, merges, steps, options) {
  const specials = ['<unk>', '<s>', '</s>', '<|turn|>'];
  const tokens = [...specials, ...base, ...merges.map((merge) => merge.replace(' ', ''))];
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };
  return {
    version: '1.0',
    added_tokens: specials.map((content, id) => ({ id, content, ...flags })),
    normalizer: null,
    pre_tokenizer: null,
    post_processor: null,
    decoder: null,
    ...steps,
    model: { type: 'BPE', vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges, ...options },
  };
}

const mergesWith = (space) => [
  'h e',
  `${space} t`,
  `${space}t he`,
  'e r',
  'e e',
  `${space} ${space}`,
  'a m',
  'l am',
  'lam p',
  '1 2',
  '12 3',
];

const sentencePiece = (steps) =>
  tokenizer([...byteTokens, '▁', ...'abcdefghijklmnopqrstuvwxyz123'], mergesWith('▁'), steps, {
    byte_fallback: true,
    unk_token: '<unk>',
    fuse_unk: true,
  });

const llama3Split = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** Small relatives of the real families, each with what sets that family apart. */
export const checkpoints = {
  llama2: {
    type: 'F16',
    config: { attention_bias: true, mlp_bias: true, rope_scaling: { type: 'linear', factor: 2 } },
    tokenizer: sentencePiece({
      normalizer: {
        type: 'Sequence',
        normalizers: [
          { type: 'Prepend', prepend: '▁' },
          { type: 'Replace', pattern: { String: ' ' }, content: '▁' },
        ],
      },
    }),
  },
  llama3: {
    type: 'BF16',
    shards: 2,
    config: {
      tie_word_embeddings: true,
      rope_theta: 500,
      rope_scaling: {
        rope_type: 'llama3',
        factor: 8,
        low_freq_factor: 1,
        high_freq_factor: 4,
        original_max_position_embeddings: 64,
      },
    },
    tokenizer: tokenizer(
      byteAlphabet(),
      mergesWith('Ġ'),
      {
        pre_tokenizer: {
          type: 'Sequence',
          pretokenizers: [
            { type: 'Split', pattern: { Regex: llama3Split }, behavior: 'Isolated', invert: false },
            { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true, use_regex: false },
          ],
        },
      },
      { ignore_merges: true },
    ),
  },
  mistral: {
    type: 'F32',
    config: { model_type: 'mistral', head_dim: 32, sliding_window: 1024 },
    tokenizer: sentencePiece({
      pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'first', split: false },
    }),
  },
};

/** Cuts floats down to 16 bits. Values too small for a half's normal range become zero. */
function narrow(values, type) {
  const bits = new Uint32Array(values.buffer);
  if (type === 'F32') return Buffer.from(values.buffer);
  const half = (word) =>
    ((word >>> 23) & 255) > 112 ? ((word >>> 16) & 0x8000) | (((word & 0x7fffffff) >>> 13) - (112 << 10)) : 0;
  return Buffer.from(Uint16Array.from(bits, type === 'F16' ? half : (word) => word >>> 16).buffer);
}

function safetensors(tensors, type) {
  let offset = 0;
  const entries = tensors.map(({ name, shape, bytes }) => [
    name,
    { dtype: type, shape, data_offsets: [offset, (offset += bytes.length)] },
  ]);
  const header = Buffer.from(JSON.stringify({ __metadata__: { format: 'pt' }, ...Object.fromEntries(entries) }));
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer),
    header,
    ...tensors.map(({ bytes }) => bytes),
  ]);
}

/** Writes a Hugging Face model folder with seeded weights. `edit` may spoil any part first. */
export function writeCheckpoint(folder, family, edit = () => {}) {
  const spec = structuredClone(checkpoints[family]);
  const vocabulary = Object.keys(spec.tokenizer.model.vocab).length;
  const config = {
    model_type: 'llama',
    hidden_size: 64,
    intermediate_size: 96,
    num_hidden_layers: 4,
    num_attention_heads: 4,
    num_key_value_heads: 2,
    max_position_embeddings: 2048,
    rms_norm_eps: 1e-5,
    vocab_size: vocabulary,
    ...spec.config,
  };
  const head = config.head_dim ?? 16;
  const shapes = { 'model.embed_tokens.weight': [vocabulary, 64], 'model.norm.weight': [64] };
  if (!config.tie_word_embeddings) shapes['lm_head.weight'] = [vocabulary, 64];
  const linears = {
    'self_attn.q_proj': [4 * head, 64],
    'self_attn.k_proj': [2 * head, 64],
    'self_attn.v_proj': [2 * head, 64],
    'self_attn.o_proj': [64, 4 * head],
    'mlp.gate_proj': [96, 64],
    'mlp.up_proj': [96, 64],
    'mlp.down_proj': [64, 96],
  };
  for (let layer = 0; layer < 4; layer++) {
    for (const norm of ['input_layernorm', 'post_attention_layernorm'])
      shapes[`model.layers.${layer}.${norm}.weight`] = [64];
    for (const [name, shape] of Object.entries(linears)) {
      shapes[`model.layers.${layer}.${name}.weight`] = shape;
      if (config.attention_bias) shapes[`model.layers.${layer}.${name}.bias`] = [shape[0]];
    }
  }
  const settings = { bos_token: '<s>', eos_token: { content: '</s>' }, chat_template: template };
  edit({ config, shapes, settings, tokenizer: spec.tokenizer, spec });

  const random = randomFloats(11);
  const tensors = Object.entries(shapes).map(([name, shape]) => {
    const values = random(
      shape.reduce((a, b) => a * b),
      0.25,
    ).map((value) => (name.includes('norm') ? 1 + value : value));
    return { name, shape, bytes: narrow(values, spec.type) };
  });
  const fileOf = (index) => (spec.shards ? `model-0000${(index % 2) + 1}-of-00002.safetensors` : 'model.safetensors');
  mkdirSync(folder, { recursive: true });
  const write = (name, json) => writeFileSync(join(folder, name), JSON.stringify(json));
  for (const file of new Set(tensors.map((_, index) => fileOf(index)))) {
    writeFileSync(
      join(folder, file),
      safetensors(
        tensors.filter((_, index) => fileOf(index) === file),
        spec.type,
      ),
    );
  }
  if (spec.shards)
    write('model.safetensors.index.json', {
      metadata: {},
      weight_map: Object.fromEntries(tensors.map(({ name }, index) => [name, fileOf(index)])),
    });
  write('config.json', config);
  write('tokenizer.json', spec.tokenizer);
  write('tokenizer_config.json', settings);
  return folder;
}
