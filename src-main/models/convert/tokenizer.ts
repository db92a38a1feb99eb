import { Template } from '@huggingface/jinja';
import { z } from 'zod';
import { describeIssue } from '../../contract/errors';
import { typed, type Metadata } from './gguf-writer';
import type { LlamaConfig } from './llama-config';
import { cannotConvert } from './refusal';

const tokenizerSchema = z.looseObject({
  added_tokens: z.array(z.looseObject({ id: z.number(), content: z.string(), special: z.boolean() })).default([]),
  normalizer: z.unknown().optional(),
  pre_tokenizer: z.unknown().optional(),
  model: z.looseObject({
    type: z.literal('BPE', 'only BPE tokenizers are converted'),
    vocab: z.record(z.string(), z.number()),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()]).transform((pair) => pair.join(' '))])),
    byte_fallback: z.boolean().nullish(),
    ignore_merges: z.boolean().nullish(),
    unk_token: z.string().nullish(),
  }),
});
type Tokenizer = z.infer<typeof tokenizerSchema>;

const namedToken = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish();
export const tokenizerConfigSchema = z.looseObject({
  bos_token: namedToken,
  eos_token: namedToken,
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});
export type TokenizerConfig = z.infer<typeof tokenizerConfigSchema>;

const tokenTypes = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 };

const llama3Split = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

const tekkenSplit = String.raw`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** llama.cpp has its ways of splitting text built in, by name. The keys are what `describeSteps` gives for each. */
const byteLevelSplitters: Record<string, string> = {
  'ByteLevel(regex)': 'gpt-2',
  'Digits(each) ByteLevel(regex)': 'smollm',
  [`Split(${llama3Split}) ByteLevel ignoring merges`]: 'llama-bpe',
  [`Split(${tekkenSplit}) ByteLevel ignoring merges`]: 'tekken',
};

/** Whether a space goes before the text after each special token. With "first", only the prompt's start gets one. */
const sentencePieceSpacing: Record<string, boolean> = {
  'Prepend Replace': true,
  Replace: false,
  'Metaspace(first)': false,
  'Metaspace(never)': false,
};

interface Step {
  type: string;
  normalizers?: Step[];
  pretokenizers?: Step[];
  pattern?: { Regex?: string };
  use_regex?: boolean;
  add_prefix_space?: boolean;
  individual_digits?: boolean;
  prepend_scheme?: string;
}

function describeSteps(step: Step | null | undefined): string[] {
  if (!step) return [];
  if (step.type === 'Sequence') return (step.normalizers ?? step.pretokenizers ?? []).flatMap(describeSteps);
  const options = [
    step.pattern?.Regex,
    step.use_regex && 'regex',
    step.type === 'ByteLevel' && step.add_prefix_space && 'space',
    step.individual_digits && 'each',
    step.prepend_scheme,
  ].filter(Boolean);
  return [options.length > 0 ? `${step.type}(${options.join()})` : step.type];
}

function algorithmMetadata({ model, normalizer, pre_tokenizer }: Tokenizer, tokens: string[]): Metadata {
  const steps = [...describeSteps(normalizer as Step), ...describeSteps(pre_tokenizer as Step)];
  const recipe = [...steps, ...(model.ignore_merges ? ['ignoring merges'] : [])].join(' ');
  const splitter = byteLevelSplitters[recipe];
  if (splitter) {
    return {
      'tokenizer.ggml.model': typed.text('gpt2'),
      'tokenizer.ggml.pre': typed.text(splitter),
      'tokenizer.ggml.merges': typed.texts(model.merges),
    };
  }
  const addsSpace = sentencePieceSpacing[recipe];
  if (addsSpace === undefined || !model.byte_fallback) {
    throw cannotConvert(`its tokenizer splits text in a way that Offbook does not know (${recipe.slice(0, 60)})`);
  }
  // llama.cpp merges the pair whose result scores highest, so a token's score is minus its earliest merge.
  const ranks = new Map(model.merges.map((merge, rank) => [merge.replace(' ', ''), rank] as const).reverse());
  return {
    'tokenizer.ggml.model': typed.text('llama'),
    'tokenizer.ggml.scores': typed.floats(tokens.map((token) => -(ranks.get(token) ?? model.merges.length))),
    'tokenizer.ggml.add_space_prefix': typed.flag(addsSpace),
  };
}

export function tokenizerMetadata(json: unknown, settings: TokenizerConfig, config: LlamaConfig): Metadata {
  const result = tokenizerSchema.safeParse(json);
  if (!result.success) throw cannotConvert(`in tokenizer.json, ${describeIssue(result.error)}`);
  const { model, added_tokens: added } = result.data;

  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => tokenTypes.unused);
  const place = (id: number, text: string, type: number): void => {
    if (id >= tokens.length) throw cannotConvert(`the token ${JSON.stringify(text)} has no embedding`);
    tokens[id] = text;
    types[id] = model.byte_fallback && text === model.unk_token ? tokenTypes.unknown : type;
  };
  for (const [text, id] of Object.entries(model.vocab)) {
    place(id, text, model.byte_fallback && /^<0x[0-9A-F]{2}>$/.test(text) ? tokenTypes.byte : tokenTypes.normal);
  }
  // Many fine-tunes list a padding token that has no embedding, and that no prompt uses.
  for (const { id, content, special } of added)
    if (id < tokens.length) place(id, content, special ? tokenTypes.control : tokenTypes.userDefined);

  const { chat_template: templates } = settings;
  const template = Array.isArray(templates) ? templates.find(({ name }) => name === 'default')?.template : templates;
  if (!template) throw cannotConvert('it has no chat template, so it is not a chat model');

  const [opening = ''] = new Template(template)
    .render({ messages: [{ role: 'user', content: 'a' }], bos_token: settings.bos_token ?? '', eos_token: '' })
    .split('\n');
  const startsWithText = !opening.startsWith(' ') && !added.some(({ content }) => opening.startsWith(content));
  const leadingSpace = startsWithText && describeSteps(result.data.pre_tokenizer as Step).includes('Metaspace(first)');

  const idOf = (text: string | null | undefined, fallback: number | number[] | null | undefined): number | undefined =>
    text && tokens.includes(text) ? tokens.indexOf(text) : [fallback ?? []].flat()[0];
  const eos = idOf(settings.eos_token, config.eos_token_id);
  const ids = {
    bos: idOf(settings.bos_token, config.bos_token_id),
    eos,
    eot: [config.eos_token_id ?? []].flat().findLast((id) => id !== eos),
  };
  return {
    ...algorithmMetadata(result.data, tokens),
    'tokenizer.ggml.tokens': typed.texts(tokens),
    'tokenizer.ggml.token_type': typed.integers(types),
    // As in Hugging Face's chat formatting, only the template decides whether a prompt starts with BOS.
    'tokenizer.ggml.add_bos_token': typed.flag(false),
    'tokenizer.chat_template': typed.text(leadingSpace ? `{{ ' ' }}${template}` : template),
    ...Object.fromEntries(
      Object.entries(ids).flatMap(([name, id]) =>
        id === undefined ? [] : [[`tokenizer.ggml.${name}_token_id`, typed.count(id)]],
      ),
    ),
  };
}
