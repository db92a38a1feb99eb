import type { Completion, Operations, Prompt } from '../protocol';
import { ablating } from './ablation';
import type { DecodeOptions, Row } from './context';
import type { PrefixCache } from './prefix-cache';
import { Sampler } from './sampler';
import type { Steps } from './scheduler';
import { assertFits, layOut, planWaves, sharedPrefix } from './waves';

/** Batched replies share this many cache cells. */
const waveCells = 1536;

/** A prompt decoded up to its last token, which is the first to be steered. */
interface Head {
  index: number;
  row: Row;
}

function* forEachWave(
  cache: PrefixCache,
  prompts: Prompt[],
  { replyCells, change }: { replyCells: number; change?: DecodeOptions },
  work: (heads: Head[]) => Steps,
): Steps {
  const { recurrent } = cache.context.model;
  for (const { tokens } of prompts) assertFits(cache.context, tokens.length + replyCells);
  const bodies = prompts.map(({ tokens }) => tokens.slice(0, -1));
  const common = sharedPrefix(bodies, Infinity);
  // Changed tokens may exist only on branches.
  const prefix = change ? [] : common;
  // Kept apart from the longer prefix, for models that cannot rewind to it.
  yield* cache.prefill(prefix.slice(0, prompts[0]?.shared));

  const limits = {
    prompts: cache.mostBranches,
    cells: waveCells + common.length - prefix.length,
    replyCells: replyCells + 1,
  };
  for (const { indexes, cells } of planWaves(bodies, prefix.length, !recurrent, limits)) {
    yield* cache.withBranches(prefix, { count: indexes.length, extraCells: cells }, function* (sequences) {
      const branches = indexes.map((index, n) => ({ index, tokens: bodies[index]!, sequence: sequences[n]! }));
      for (const rows of layOut(branches, prefix.length, recurrent)) {
        cache.decode(rows, change ?? {});
        yield;
      }
      yield* work(
        branches.map(({ index, tokens, sequence }) => ({
          index,
          row: {
            token: prompts[index]!.tokens.at(-1)!,
            position: tokens.length,
            sequences: [sequence],
            wantsLogits: true,
          },
        })),
      );
    });
  }
}

export function* logits(
  cache: PrefixCache,
  { prompts, steering, steersPrompt, ablation, only }: Operations['logits']['input'],
): Steps<Float32Array[]> {
  const results: Float32Array[] = [];
  const change = { steering, observer: ablation && ablating(cache.context, ablation) };
  const waves = { replyCells: 0, change: steersPrompt || ablation ? change : undefined };
  yield* forEachWave(cache, prompts, waves, function* (heads) {
    cache.decode(
      heads.map(({ row }) => row),
      change,
    );
    for (const [n, { index }] of heads.entries()) {
      const all = cache.context.logitsInPlace(n);
      results[index] = only ? Float32Array.from(only, (token) => all[token]!) : all.slice();
    }
    yield;
  });
  return results;
}

export function* generate(
  cache: PrefixCache,
  {
    prompts,
    sampling,
    steering,
    steeredTokens = Infinity,
    laterSteering,
    steersPrompt,
    schema,
  }: Operations['generate']['input'],
  emit: (event: Operations['generate']['event']) => void,
): Steps<Completion[]> {
  const { context } = cache;
  const { vocabulary } = context.model;
  const stopAt = sampling.stopAt && new RegExp(sampling.stopAt);
  const grammar = schema && context.backend.grammarFor(schema);
  const completions = prompts.map(() => ({ text: '', tokens: 0, finished: false }));

  const waves = { replyCells: sampling.maxTokens, change: steersPrompt && steering ? { steering } : undefined };
  yield* forEachWave(cache, prompts, waves, function* (heads) {
    const replies = heads.map((head) => ({
      ...head,
      completion: completions[head.index]!,
      sampler: new Sampler(context, sampling, grammar),
      decoder: new TextDecoder(),
    }));
    try {
      for (let step = 0; step < sampling.maxTokens; step++) {
        const open = replies.filter(({ completion }) => !completion.finished);
        if (open.length === 0) break;
        const now = { steering: step < steeredTokens ? steering : laterSteering };
        const firstRow = yield { ...now, rows: open.map(({ row }) => row), decode: (rows) => cache.decode(rows, now) };
        for (const [n, { index, row, completion, sampler, decoder }] of open.entries()) {
          row.token = sampler.next(firstRow + n);
          row.position++;
          completion.finished = vocabulary.endsReply(row.token);
          if (completion.finished) continue;
          completion.tokens++;
          const text = decoder.decode(vocabulary.bytes(row.token), { stream: true });
          completion.text += text;
          if (text) emit({ index, text });
          if (stopAt) completion.finished = stopAt.test(completion.text);
          if (schema && text.includes('}')) completion.finished = isJson(completion.text);
        }
      }
    } finally {
      for (const { sampler } of replies) sampler.free();
    }
  });
  return completions;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
