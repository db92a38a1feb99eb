import { OffbookError } from '../../contract/errors';
import type { CapturePrompt, Operations } from '../protocol';
import { ablating } from './ablation';
import { batchSize } from './context';
import type { PrefixCache } from './prefix-cache';
import type { Steps } from './scheduler';
import { readStates, StateSums } from './state-reader';
import { assertFits, layOut, planWaves, sharedPrefix } from './waves';

type Input = Operations['capture']['input'];
type Emit = (event: Operations['capture']['event']) => void;

export function* capture(cache: PrefixCache, input: Input, emit: Emit): Steps {
  const { context } = cache;
  const { layers } = context.model.info;
  if (input.layers.length === 0 || input.layers.some((layer) => layer < 0 || layer >= layers)) {
    throw new OffbookError('input', `This model has layers 0 to ${layers - 1}.`);
  }
  for (const { tokens, spans } of input.prompts) {
    assertFits(context, tokens.length);
    if (spans.length === 0 || spans.some(({ start, end }) => start < 0 || start >= end || end > tokens.length)) {
      throw new OffbookError('input', 'A span to capture is empty or lies outside its prompt.');
    }
  }
  if (!input.keep) return yield* captureInWaves(cache, input, emit);
  for (const [index, prompt] of input.prompts.entries()) {
    emit({ index, states: yield* captureAndKeep(cache, prompt, input.layers) });
  }
}

function firstWanted({ spans }: CapturePrompt): number {
  return Math.min(...spans.map(({ start }) => start));
}

function* captureInWaves(cache: PrefixCache, { prompts, layers, steering, ablation }: Input, emit: Emit): Steps {
  const { context } = cache;
  const { recurrent, capturesInBatches, info } = context.model;
  // Nothing after the last wanted token can change it.
  const tokenLists = prompts.map(({ tokens, spans }) => tokens.slice(0, Math.max(...spans.map(({ end }) => end))));
  const limit = prompts.reduce((least, prompt) => Math.min(least, prompt.shared, firstWanted(prompt)), Infinity);
  const prefix = sharedPrefix(tokenLists, ablation ? 0 : limit);
  const limits = { prompts: capturesInBatches ? cache.mostBranches : 1, cells: batchSize * 3, replyCells: 0 };

  for (const { indexes, cells } of planWaves(tokenLists, prefix.length, !recurrent, limits)) {
    yield* cache.withBranches(prefix, { count: indexes.length, extraCells: cells }, function* (sequences) {
      const branches = indexes.map((index, n) => ({
        index,
        tokens: tokenLists[index]!,
        sequence: sequences[n]!,
        sums: new StateSums(prompts[index]!.spans, layers.length, info.width),
      }));
      const sumsBySequence = new Map(branches.map(({ sequence, sums }) => [sequence, sums]));
      for (const rows of layOut(branches, prefix.length, recurrent)) {
        const observer = readStates(context, rows, {
          layers,
          stopEarly: true,
          sumsFor: (row) => row.sequences.map((sequence) => sumsBySequence.get(sequence)!),
        });
        cache.decode(rows, { observer: ablation ? ablating(context, ablation, observer) : observer, steering });
        yield;
      }
      for (const { index, sums } of branches) emit({ index, states: sums.finish() });
    });
  }
}

/** Decodes the prompt exactly as `generate` would, reading states on the way, so that a reply costs no more. */
function* captureAndKeep(cache: PrefixCache, prompt: CapturePrompt, layers: number[]): Steps<Float32Array> {
  const { context } = cache;
  const sums = new StateSums(prompt.spans, layers.length, context.model.info.width);
  const body = prompt.tokens.slice(0, -1);
  const from = Math.min(firstWanted(prompt), body.length);
  const reading = { layers, sumsFor: () => [sums] };
  yield* cache.prefill(body.slice(0, prompt.shared));
  yield* cache.prefill(body, { from, observe: (rows) => readStates(context, rows, { ...reading, stopEarly: false }) });

  // The last token stays out of the cache, as a steered reply has to decode it again.
  if (sums.covers(body.length)) {
    yield* cache.withBranches(body, { count: 1, extraCells: 1 }, function* (sequences) {
      const rows = [{ token: prompt.tokens.at(-1)!, position: body.length, sequences, wantsLogits: false }];
      cache.decode(rows, { observer: readStates(context, rows, { ...reading, stopEarly: true }) });
      yield;
    });
  }
  return sums.finish();
}
