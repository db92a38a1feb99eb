import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, inject, it } from 'vitest';
import { Engine } from '../../src-main/engine/engine';
import { commandLine } from '../support/command-line';
import { capture, lastToken, relativeError } from '../support/engine';
import { fixture, readJson, scratchFolders } from '../support/places';
import { checkpoints, writeCheckpoint } from '../support/tiny-checkpoints';

const scratch = scratchFolders(afterAll);
const reference = readJson(fixture('reference/transformers.json'));

async function compareWithTransformers(path, name, tolerance) {
  const expected = reference.models[name];
  const engine = new Engine(path);
  try {
    const [prompt] = await engine.request('encode', [
      { context: reference.messages.slice(0, 1), turn: reference.messages.slice(1) },
    ]);
    expect(prompt.tokens).toEqual(expected.tokens);
    const [logits] = await engine.request('logits', { prompts: [prompt] });
    expect(
      relativeError(
        expected.topTokens.map((token) => logits[token]),
        expected.topLogits,
      ),
    ).toBeLessThan(tolerance);
    expect(logits.indexOf(Math.max(...logits))).toBe(expected.topTokens[0]);
    const [states] = await capture(engine, { prompts: [{ ...prompt, spans: [lastToken(prompt)] }], layers: [2] });
    expect(relativeError(states.subarray(0, 64), expected.block2)).toBeLessThan(tolerance);
  } finally {
    engine.close();
  }
}

describe('a converted model agrees with transformers on tokens, logits and hidden states', () => {
  // Eight-bit rounding alone moves this model's states by about 5%.
  it('SmolLM2 135M from the hub, at Q8_0', () => compareWithTransformers(inject('model').path, 'smollm2', 0.08));

  it.each(Object.keys(checkpoints))('a small %s folder', async (family) => {
    const folder = writeCheckpoint(scratch(), family);
    const { path } = await commandLine(scratch()).json('model', 'add', folder, '--quant', 'f32');
    await compareWithTransformers(path, family, 0.01);
  });
});

describe('what cannot be converted exactly is refused, and leaves nothing behind', () => {
  it.each([
    ['another architecture', ({ config }) => (config.model_type = 'qwen2'), /only the Llama family/],
    [
      'unknown position scaling',
      ({ config }) => (config.rope_scaling = { type: 'dynamic' }),
      /dynamic position scaling/,
    ],
    ['another activation', ({ config }) => (config.hidden_act = 'gelu'), /hidden_act/],
    ['quantised weights', ({ config }) => (config.quantization_config = { bits: 4 }), /already quantised/],
    ['a missing tensor', ({ shapes }) => delete shapes['lm_head.weight'], /lm_head.weight is missing/],
    ['an extra tensor', ({ shapes }) => (shapes['model.layers.0.self_attn.q_norm.weight'] = [16]), /q_norm/],
    ['a misshapen tensor', ({ shapes }) => (shapes['model.norm.weight'] = [32]), /32 where config.json implies 64/],
    ['no chat template', ({ settings }) => delete settings.chat_template, /not a chat model/],
    ['an unknown tokenizer', ({ tokenizer }) => (tokenizer.normalizer = { type: 'NFKC' }), /NFKC/],
    [
      'a tokenizer that llama.cpp runs otherwise',
      ({ tokenizer }) => (tokenizer.added_tokens[2].lstrip = true),
      /other tokens/,
    ],
  ])('%s', async (_name, edit, cause) => {
    const home = scratch();
    const { code, stderr } = await commandLine(home).run(['model', 'add', writeCheckpoint(scratch(), 'mistral', edit)]);
    expect(code).toBe(1);
    expect(stderr).toMatch(cause);
    expect(readdirSync(join(home, 'models'), { recursive: true }).filter((name) => /gguf|json/.test(name))).toEqual([]);
  });

  it('weights that are cut short', async () => {
    const folder = writeCheckpoint(scratch(), 'mistral');
    truncateSync(join(folder, 'model.safetensors'), 100_000);
    expect((await commandLine(scratch()).run(['model', 'add', folder])).stderr).toMatch(/cut short/);
  });
});

it('converts a chat that starts with plain text, and passes over a padding token with no embedding', async () => {
  const folder = writeCheckpoint(scratch(), 'mistral', ({ settings, tokenizer, config }) => {
    settings.chat_template = '{% for m in messages %}the {{ m.role }}\n{{ m.content }}{{ eos_token }}{% endfor %}';
    tokenizer.added_tokens.push({ ...tokenizer.added_tokens[0], id: config.vocab_size, content: '<pad>' });
  });
  expect(await commandLine(scratch()).json('model', 'add', folder)).toMatchObject({ architecture: 'llama' });
});

it('converts a folder once, and again when it has been retrained', async () => {
  const offbook = commandLine(scratch());
  const folder = writeCheckpoint(scratch(), 'llama2');
  const first = await offbook.json('model', 'add', folder);
  const written = statSync(first.path).mtimeMs;
  expect(await offbook.json('model', 'add', folder, '--quant', 'Q8_0')).toEqual(first);
  expect(statSync(first.path).mtimeMs).toBe(written);

  writeCheckpoint(folder, 'llama2', ({ config }) => (config.rope_theta = 123));
  expect((await offbook.json('model', 'add', folder)).id).not.toBe(first.id);
});
