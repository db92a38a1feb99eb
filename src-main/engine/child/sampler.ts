import koffi from 'koffi';
import { OffbookError } from '../../contract/errors';
import type { Sampling } from '../protocol';
import type { Context } from './context';
import type { Pointer } from './structs';

const penaltyWindow = 64;
/** llama_token_data is an id, a logit and a probability, of four bytes each. */
const candidateFields = 3;

/** Picks one reply's tokens, within a grammar if there is one. */
export class Sampler {
  private readonly chain: Pointer;
  private readonly grammar: Pointer | undefined;
  private readonly favoured: { token: number; by: number } | undefined;

  constructor(
    private readonly context: Context,
    sampling: Sampling,
    grammarText?: string,
  ) {
    const { api, model } = context;
    if (grammarText) {
      this.grammar = api.grammar(model.vocabulary.handle, grammarText, 'root') ?? undefined;
      if (!this.grammar) throw new OffbookError('input', 'llama.cpp cannot follow this JSON schema. Simplify it.');
    }
    const { favour } = sampling;
    this.favoured = favour && { token: model.vocabulary.tokenise(favour.word).at(-1)!, by: favour.by };
    this.chain = api.newChain({ no_perf: true });
    const penalties = api.penalties(model.vocabulary.size, penaltyWindow, sampling.repeatPenalty, 0, 0);
    // Top-k comes first so that the penalty looks at a few tokens, not the whole vocabulary.
    const stages = [api.topK(sampling.topK), penalties];
    if (sampling.temperature === 0) stages.push(api.greedy());
    else {
      stages.push(api.topP(sampling.topP, 1), api.minP(sampling.minP, 1));
      stages.push(api.temperature(sampling.temperature), api.draw(sampling.seed));
    }
    for (const stage of stages) api.addToChain(this.chain, stage);
  }

  /** `row` is the reply's place in the batch just decoded. */
  next(row: number): number {
    const { api, handle } = this.context;
    if (this.favoured) this.context.logitsInPlace(row)[this.favoured.token]! += this.favoured.by;
    let token = api.sample(this.chain, handle, row);
    if (!this.grammar) return token;
    // Holding the whole vocabulary against a grammar is slow, so that waits until the model's own pick fails.
    if (this.forbidden(this.grammar, [token]).length > 0) {
      const logits = this.context.logitsInPlace(row);
      for (const other of this.forbidden(this.grammar, [...logits.keys()])) logits[other] = -Infinity;
      token = api.sample(this.chain, handle, row);
    }
    api.acceptToken(this.grammar, token);
    return token;
  }

  free(): void {
    for (const sampler of [this.chain, this.grammar]) if (sampler) this.context.api.freeSampler(sampler);
  }

  private forbidden(grammar: Pointer, tokens: number[]): number[] {
    const data = koffi.alloc('int32', tokens.length * candidateFields) as Pointer;
    try {
      const memory = koffi.view(data, tokens.length * candidateFields * 4);
      const [ids, logits] = [new Int32Array(memory).fill(0), new Float32Array(memory)];
      tokens.forEach((token, n) => (ids[n * candidateFields] = token));
      this.context.api.applySampler(grammar, { data, size: tokens.length, selected: -1, sorted: false });
      return tokens.filter((_, n) => logits[n * candidateFields + 1] === -Infinity);
    } finally {
      koffi.free(data);
    }
  }
}
