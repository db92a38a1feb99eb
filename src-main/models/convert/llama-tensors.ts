import { buffer } from 'node:stream/consumers';
import { floatBytes } from '../../store/files';
import type { Tensor, TensorType } from './gguf-writer';
import { ropeDivisors, type LlamaConfig } from './llama-config';
import { cannotConvert } from './refusal';

interface Expected {
  from: string;
  to: string;
  shape: number[];
  /** Its rows are rotary pairs. */
  rotary?: boolean;
}

function expectedTensors(config: LlamaConfig): Expected[] {
  const { hidden_size: width, intermediate_size: inner, vocab_size: vocabulary } = config;
  const queries = config.num_attention_heads * config.headSize;
  const keys = config.keyValueHeads * config.headSize;
  const weight = (from: string, to: string, shape: number[]): Expected => ({
    from: `${from}.weight`,
    to: `${to}.weight`,
    shape,
  });
  const linear = (from: string, to: string, shape: [number, number], bias: boolean, rotary = false): Expected[] => [
    { ...weight(from, to, shape), rotary },
    ...(bias ? [{ from: `${from}.bias`, to: `${to}.bias`, shape: [shape[0]], rotary }] : []),
  ];
  const block = (from: string, to: string): Expected[] => [
    weight(`${from}.input_layernorm`, `${to}.attn_norm`, [width]),
    ...linear(`${from}.self_attn.q_proj`, `${to}.attn_q`, [queries, width], config.attention_bias, true),
    ...linear(`${from}.self_attn.k_proj`, `${to}.attn_k`, [keys, width], config.attention_bias, true),
    ...linear(`${from}.self_attn.v_proj`, `${to}.attn_v`, [keys, width], config.attention_bias),
    ...linear(`${from}.self_attn.o_proj`, `${to}.attn_output`, [width, queries], config.attention_bias),
    weight(`${from}.post_attention_layernorm`, `${to}.ffn_norm`, [width]),
    ...linear(`${from}.mlp.gate_proj`, `${to}.ffn_gate`, [inner, width], config.mlp_bias),
    ...linear(`${from}.mlp.up_proj`, `${to}.ffn_up`, [inner, width], config.mlp_bias),
    ...linear(`${from}.mlp.down_proj`, `${to}.ffn_down`, [width, inner], config.mlp_bias),
  ];
  return [
    weight('model.embed_tokens', 'token_embd', [vocabulary, width]),
    ...Array.from({ length: config.num_hidden_layers }, (_, n) => block(`model.layers.${n}`, `blk.${n}`)).flat(),
    weight('model.norm', 'output_norm', [width]),
    weight('lm_head', 'output', [vocabulary, width]),
  ];
}

/** Hugging Face pairs row i of a head with row i + half for rotation; llama.cpp pairs neighbours. */
export function pairRotaryRows(bytes: Buffer, rowCount: number, headSize: number): Buffer {
  const rowBytes = bytes.length / rowCount;
  const paired = Buffer.allocUnsafe(bytes.length);
  for (let row = 0; row < rowCount; row++) {
    const inHead = row % headSize;
    const source = row - inHead + (inHead >> 1) + (inHead % 2) * (headSize / 2);
    bytes.copy(paired, row * rowBytes, source * rowBytes, (source + 1) * rowBytes);
  }
  return paired;
}

function halfToFloat(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

export function widen(bytes: Buffer, type: TensorType): Uint8Array {
  if (type === 'F32') return bytes;
  const halves = Array.from({ length: bytes.length / 2 }, (_, index) => bytes.readUInt16LE(index * 2));
  if (type === 'F16') return floatBytes(Float32Array.from(halves, halfToFloat));
  return new Uint8Array(Uint32Array.from(halves, (bits) => bits << 16).buffer);
}

/** Gives the checkpoint's tensors as llama.cpp wants them. Any that is missing, left over or misshapen is refused. */
export function convertTensors(config: LlamaConfig, checkpoint: Tensor[]): Tensor[] {
  // Older checkpoints store the rotary frequencies, which follow from the config.
  const unused = new Map(checkpoint.filter(({ name }) => !name.endsWith('.inv_freq')).map((one) => [one.name, one]));
  const tensors = expectedTensors(config).flatMap(({ from, to, shape, rotary }): Tensor[] => {
    const source = unused.get(from);
    unused.delete(from);
    if (!source && from === 'lm_head.weight' && config.tie_word_embeddings) return [];
    if (!source) throw cannotConvert(`the tensor ${from} is missing`);
    if (source.shape.join() !== shape.join()) {
      throw cannotConvert(`${from} is ${source.shape.join('×')} where config.json implies ${shape.join('×')}`);
    }
    const isVector = shape.length === 1;
    if (!rotary && !isVector) return [{ ...source, name: to }];
    const data = async function* (): AsyncGenerator<Uint8Array> {
      const stored = await buffer(source.data() as AsyncIterable<Uint8Array>);
      const bytes = rotary ? pairRotaryRows(stored, shape[0]!, config.headSize) : stored;
      // llama.cpp takes norms and biases only as 32-bit floats.
      yield isVector ? widen(bytes, source.type) : bytes;
    };
    return [{ name: to, shape, type: isVector ? 'F32' : source.type, data }];
  });
  const [leftOver] = unused.keys();
  if (leftOver) throw cannotConvert(`it has a tensor that a Llama does not, ${leftOver}`);

  const divisors = ropeDivisors(config);
  if (!divisors) return tensors;
  return [
    { name: 'rope_freqs.weight', shape: [divisors.length], type: 'F32', data: () => [floatBytes(divisors)] },
    ...tensors,
  ];
}
