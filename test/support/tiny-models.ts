import { typed, writeGguf } from '../../src-main/models/convert/gguf-writer';
import { floatBytes } from '../../src-main/store/files';
import { byteAlphabet, byteTokens, randomFloats } from './random';
import { realTemplate } from './templates';

const width = 64;
const layerCount = 6;

function byteLevelVocabulary(control, userDefined = []) {
  const normal = [...byteAlphabet(), 'th'];
  return {
    tokens: [...control, ...userDefined, ...normal],
    types: [...control.map(() => 3), ...userDefined.map(() => 4), ...normal.map(() => 1)],
    metadata: {
      'tokenizer.ggml.model': typed.text('gpt2'),
      'tokenizer.ggml.pre': typed.text('qwen2'),
      'tokenizer.ggml.merges': typed.texts(['t h']),
    },
  };
}

function sentencePieceVocabulary(control) {
  const tokens = [...control, ...byteTokens, '▁', ...'abcdefghijklmnopqrstuvwxyz'];
  return {
    tokens,
    types: tokens.map((token) => (control.includes(token) ? 3 : token.length > 1 ? 6 : 1)),
    metadata: {
      'tokenizer.ggml.model': typed.text('llama'),
      'tokenizer.ggml.scores': typed.floats(tokens.map(() => 0)),
    },
  };
}

const attention = {
  'attn_q.weight': [width, width],
  'attn_k.weight': [32, width],
  'attn_v.weight': [32, width],
  'attn_output.weight': [width, width],
};
const headNorms = { 'attn_q_norm.weight': [16], 'attn_k_norm.weight': [16] };
const norms = { 'attn_norm.weight': [width], 'ffn_norm.weight': [width] };
const feedForward = { 'ffn_gate.weight': [96, width], 'ffn_up.weight': [96, width], 'ffn_down.weight': [width, 96] };
const everyOther = typed.integers([0, 2, 0, 2, 0, 2]);
const chatMl = ['<|startoftext|>', '<|im_end|>', '<|im_start|>'];

/** The first control token is BOS and the second EOS. */
export const architectures = {
  qwen3: {
    template: 'Qwen-Qwen3-0.6B',
    vocabulary: byteLevelVocabulary(chatMl, ['<think>', '</think>']),
    block: () => ({ ...norms, ...attention, ...headNorms, ...feedForward }),
  },
  gemma2: {
    template: 'google-gemma-2-2b-it',
    vocabulary: sentencePieceVocabulary(['<bos>', '<end_of_turn>', '<start_of_turn>']),
    settings: { 'attention.sliding_window': typed.count(24) },
    block: () => ({
      ...norms,
      ...attention,
      ...feedForward,
      'post_attention_norm.weight': [width],
      'post_ffw_norm.weight': [width],
    }),
  },
  lfm2: {
    template: 'LFM2.5-Instruct',
    vocabulary: byteLevelVocabulary(chatMl),
    outputNorm: 'token_embd_norm.weight',
    settings: { 'attention.head_count_kv': everyOther, 'shortconv.l_cache': typed.count(3) },
    block: (layer) => ({
      ...norms,
      ...feedForward,
      ...(layer % 2 === 1
        ? { ...attention, ...headNorms }
        : {
            'shortconv.conv.weight': [width, 3],
            'shortconv.in_proj.weight': [3 * width, width],
            'shortconv.out_proj.weight': [width, width],
          }),
    }),
  },
  // llama.cpp's graph for this one never adds the control vector.
  plamo2: {
    template: 'Qwen-Qwen2.5-7B-Instruct',
    vocabulary: byteLevelVocabulary(chatMl),
    settings: {
      'attention.head_count_kv': everyOther,
      'ssm.conv_kernel': typed.count(4),
      'ssm.inner_size': typed.count(64),
      'ssm.state_size': typed.count(16),
      'ssm.time_step_rank': typed.count(4),
      'ssm.group_count': typed.count(0),
    },
    block: (layer) => ({
      ...norms,
      post_attention_norm: [width],
      post_ffw_norm: [width],
      'ffn_up.weight': [192, width],
      'ffn_down.weight': [width, 96],
      ...(layer % 2 === 1
        ? {
            'attn_qkv.weight': [128, width],
            'attn_q_norm.weight': [4, 16],
            'attn_k_norm.weight': [2, 16],
            'attn_output.weight': [width, width],
          }
        : {
            'ssm_in.weight': [128, width],
            'ssm_conv1d.weight': [64, 4],
            'ssm_x.weight': [96, 64],
            'ssm_dt.weight': [4, 64],
            'ssm_dt.bias': [4],
            ssm_a: [4],
            ssm_d: [4],
            'ssm_out.weight': [width, 64],
            ssm_dt_norm: [64],
            ssm_b_norm: [16],
            ssm_c_norm: [16],
          }),
    }),
  },
};

/** A GGUF of a real architecture and chat template, with random weights. */
export async function writeTinyModel(path, architecture, { seed = 7, context = 4096, template } = {}) {
  const { vocabulary, settings, block, outputNorm = 'output_norm.weight', ...spec } = architectures[architecture];
  const own = {
    block_count: typed.count(layerCount),
    context_length: typed.count(context),
    embedding_length: typed.count(width),
    feed_forward_length: typed.count(96),
    'attention.head_count': typed.count(4),
    'attention.head_count_kv': typed.count(2),
    'attention.key_length': typed.count(16),
    'attention.value_length': typed.count(16),
    'attention.layer_norm_rms_epsilon': typed.float(1e-6),
    ...settings,
  };
  const metadata = {
    'general.architecture': typed.text(architecture),
    ...Object.fromEntries(Object.entries(own).map(([key, value]) => [`${architecture}.${key}`, value])),
    ...vocabulary.metadata,
    'tokenizer.ggml.tokens': typed.texts(vocabulary.tokens),
    'tokenizer.ggml.token_type': typed.integers(vocabulary.types),
    'tokenizer.ggml.bos_token_id': typed.count(0),
    'tokenizer.ggml.eos_token_id': typed.count(1),
    ...(template !== null && { 'tokenizer.chat_template': typed.text(realTemplate(spec.template)) }),
  };
  const shapes = [
    ['token_embd.weight', [vocabulary.tokens.length, width]],
    [outputNorm, [width]],
    ...Array.from({ length: layerCount }, (_, layer) =>
      Object.entries(block(layer)).map(([name, shape]) => [`blk.${layer}.${name}`, shape]),
    ).flat(),
  ];
  const random = randomFloats(seed);
  const tensors = shapes.map(([name, shape]) => {
    const values = random(
      shape.reduce((a, b) => a * b),
      0.25,
    ).map((value) => (name.includes('norm') ? 1 + value : value));
    return { name, shape, type: 'F32', data: () => [floatBytes(values)] };
  });
  await writeGguf(path, metadata, tensors);
  return path;
}
