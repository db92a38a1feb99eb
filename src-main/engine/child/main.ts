import { OffbookError, toFailure } from '../../contract/errors';
import {
  quantisations,
  type EngineOptions,
  type EngineReply,
  type EngineRequest,
  type OperationName,
  type Operations,
  type Prompt,
} from '../protocol';
import { fromWire, toWire } from '../wire';
import { startBackend } from './backend';
import { capture } from './capture';
import { Context } from './context';
import { generate, logits } from './generate';
import { loadModel } from './model';
import { PrefixCache } from './prefix-cache';
import { Scheduler, type Steps } from './scheduler';
import { assertSteerable } from './steering-check';
import { assertFits } from './waves';

type ModelOperations = {
  [Name in Exclude<OperationName, 'quantise'>]: (
    cache: PrefixCache,
    input: Operations[Name]['input'],
    emit: (event: Operations[Name]['event']) => void,
  ) => Steps<Operations[Name]['output']>;
};

function* stepwise<Item, Result>(items: Item[], convert: (item: Item) => Result): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) if (results.push(convert(item)) % 32 === 0) yield;
  return results;
}

// eslint-disable-next-line require-yield -- an answer that is ready takes no step
function* ready<Result>(result: Result): Steps<Result> {
  return result;
}

function sharedPart({ context }: PrefixCache, { tokens, shared }: Prompt): number[] {
  assertFits(context, shared);
  return tokens.slice(0, shared);
}

const operations: ModelOperations = {
  info: ({ context }) => ready(context.model.info),
  decodedTokens: ({ context }) => ready(context.decodedTokens),
  redecodedTokens: (cache) => ready(cache.redecodedTokens),
  render: ({ context }, conversation) => ready(context.model.encoder.render(conversation)),
  encode: ({ context }, conversations) => stepwise(conversations, (one) => context.model.encoder.encode(one)),
  count: ({ context }, texts) => stepwise(texts, (text) => context.model.encoder.count(text)),
  tokenise: ({ context }, text) => ready(context.model.encoder.tokenise(text)),
  detokenise: ({ context }, tokens) => ready(context.model.vocabulary.spell(tokens)),
  warm: (cache, prompt) => cache.prefill(sharedPart(cache, prompt)),
  hold: (cache, prompt) => cache.hold(sharedPart(cache, prompt)),
  weigh: (cache, prompt) => cache.inspect(sharedPart(cache, prompt), (sequence) => cache.context.savedSize(sequence)),
  forget: (cache, { tokens, shared }) => ready(cache.forget(tokens, shared)),
  capture,
  logits,
  generate,
};

const modelPath = process.argv[2]!;
const options = JSON.parse(process.argv[3]!) as EngineOptions;
const scheduler = new Scheduler();
const starting = startBackend(options);
let opening: Promise<PrefixCache> | undefined;
let opened = false;

async function openModel(): Promise<PrefixCache> {
  const backend = await starting;
  const model = await loadModel(backend, modelPath, options);
  const context = new Context(backend, model, options.context && model.info.contextLimit);
  const cache = new PrefixCache(context, options.parkingBytes);
  await scheduler.run(-1, 'turn', assertSteerable(cache));
  opened = true;
  return cache;
}

async function quantise({ from, to, quantisation }: Operations['quantise']['input']): Promise<void> {
  const backend = await starting;
  const params = {
    ...backend.api.quantiseDefaults(),
    nthread: backend.threads,
    ftype: quantisations[quantisation],
    max_buf_size: 256 * 2 ** 20,
  };
  if (backend.api.quantise(from, to, params) !== 0) {
    throw new OffbookError('model', `Quantising failed (${await backend.firstError()}). Check the free disk space.`);
  }
}

const reply = (message: EngineReply): void => void process.send?.(toWire(message));

async function perform(request: EngineRequest): Promise<unknown> {
  if (request.operation === 'quantise') return quantise(request.input as Operations['quantise']['input']);
  // A cancel waits here too, so that it cannot arrive before the work it is meant for.
  const cache = await (opening ??= openModel());
  if (request.operation === 'cancel') return scheduler.cancel(request.id);
  const emit = (event: unknown): void => reply({ id: request.id, event });
  return scheduler.run(
    request.id,
    request.priority,
    operations[request.operation](cache, request.input as never, emit),
  );
}

// A failed start is reported to each request.
starting.catch(() => undefined);
process.on('message', (text: string) => {
  const request = fromWire(text) as EngineRequest;
  perform(request).then(
    (output) => reply({ id: request.id, output }),
    (error: unknown) => reply({ id: request.id, failure: toFailure(error), fatal: !opened }),
  );
});
process.on('disconnect', () => process.exit());
// Ctrl+C reaches the whole process group; the parent decides what it means.
process.on('SIGINT', () => undefined);
