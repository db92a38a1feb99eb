import { OffbookError } from '../../contract/errors';
import { batchSize, type Context, type DecodeOptions, type Row, type TensorObserver } from './context';
import { Parking, type Parked } from './parking';
import type { Steps } from './scheduler';
import { commonPrefix, compareTokens } from '../token-lists';

/** Cells of idle prefixes slow attention down for everyone, so only a few stay in the context. */
const mostResident = 6;
/** Decoding so few tokens again costs less than keeping a copy of a whole prefix for them. */
const fewTokens = 16;

interface Resident {
  tokens: number[];
  sequence: number;
}

export interface PrefillOptions {
  /** Decodes again from this position even if it is cached, so that the observer sees it. */
  from?: number;
  observe?: (rows: Row[]) => TensorObserver;
}

/**
 * Shares the context between prefixes, which are kept for reuse, and branches, which belong to running work.
 * A prefix is always unsteered and decoded through every layer. Steered or early-stopped tokens exist only on
 * branches, and a branch is never kept, so they cannot reach another turn.
 */
export class PrefixCache {
  /** From least to most recently used. */
  private resident: Resident[] = [];
  private readonly parking: Parking;
  /** All that was ever asked to be held, and how many of its tokens had to be decoded again. */
  private readonly held: number[][] = [];
  redecodedTokens = 0;
  private readonly freeSequences: number[];
  private readonly reserved = { cells: 0, sequences: 0 };

  constructor(
    readonly context: Context,
    parkingBytes = 512 * 2 ** 20,
  ) {
    this.parking = new Parking(parkingBytes);
    this.freeSequences = Array.from({ length: context.sequenceCount }, (_, index) => index);
  }

  /** The most branches that one piece of work may hold, leaving some for a turn that overtakes it. */
  get mostBranches(): number {
    return this.context.sequenceCount - mostResident - 4;
  }

  /**
   * Runs `work` on `count` new sequences that each hold `prefix`, with room for `extraCells` more tokens in all.
   * Room is reserved at once, so two pieces of work never wait for each other.
   */
  *withBranches<Result>(
    prefix: number[],
    { count, extraCells }: { count: number; extraCells: number },
    work: (sequences: number[]) => Steps<Result>,
  ): Steps<Result> {
    const release = yield* this.reserve(prefix.length + extraCells, count);
    const sequences: number[] = [];
    try {
      const source = yield* this.extend(prefix, {});
      while (sequences.length < count) sequences.push(this.branch(source, prefix.length));
      return yield* work(sequences);
    } finally {
      for (const sequence of sequences) this.free(sequence);
      release();
    }
  }

  /** Makes sure that these tokens are decoded, and keeps them. */
  *prefill(tokens: number[], options: PrefillOptions = {}): Steps {
    const release = yield* this.reserve(tokens.length, 1);
    try {
      yield* this.extend(tokens, options);
    } finally {
      release();
    }
  }

  /** Keeps a copy of this prefix for as long as the budget allows, however long it goes unused. */
  *hold(tokens: number[]): Steps {
    const state = yield* this.inspect(tokens, (sequence) => this.context.save(sequence));
    if (this.held.some((other) => compareTokens(other, tokens) === 0)) return;
    this.held.push(tokens);
    this.parking.add({ tokens, state, held: true });
  }

  /** Looks at a sequence that holds exactly these tokens. */
  inspect<Result>(tokens: number[], look: (sequence: number) => Result): Steps<Result> {
    return this.withBranches(tokens, { count: 1, extraCells: 0 }, function* ([sequence]) {
      yield;
      return look(sequence!);
    });
  }

  /** Cuts every prefix of `tokens` back to `length`. Where a model cannot rewind, that much is cached apart. */
  forget(tokens: number[], length: number): void {
    const start = tokens.slice(0, length);
    const isStale = (prefix: Resident): boolean =>
      prefix.tokens.length > length && commonPrefix(prefix.tokens, tokens) === prefix.tokens.length;
    const stale = this.resident.filter(isStale);
    this.resident = this.resident.filter((prefix) => !isStale(prefix));
    for (const { sequence } of stale) {
      if (this.context.model.rewinds && !this.resident.some((other) => this.reusable(other, start) === length)) {
        this.context.clear(sequence, length);
        this.keep({ tokens: start, sequence });
      } else {
        this.free(sequence);
      }
    }
  }

  /** Decodes on branches, parking idle prefixes if their cells are needed. */
  decode(rows: Row[], options: DecodeOptions): void {
    while (!this.context.decode(rows, options)) this.parkOldest();
  }

  private *reserve(cells: number, sequences: number): Steps<() => void> {
    const { context, reserved } = this;
    const fits = (): boolean =>
      reserved.cells + cells <= context.capacity &&
      reserved.sequences + sequences < context.sequenceCount - mostResident;
    yield 'asking';
    while (!fits() && reserved.sequences > 0) yield 'blocked';
    if (cells > context.capacity) {
      while (this.resident.length > 0) this.parkOldest();
      context.resize(cells);
    }
    reserved.cells += cells;
    reserved.sequences += sequences;
    return () => {
      reserved.cells -= cells;
      reserved.sequences -= sequences;
    };
  }

  /** Returns a resident prefix that can serve for `tokens`; it is only sure to stay until the next yield. */
  private *extend(tokens: number[], { from = tokens.length, observe }: PrefillOptions): Steps<Resident | undefined> {
    const source = this.find(tokens.slice(0, from));
    let length = source ? this.reusable(source, tokens.slice(0, from)) : 0;
    if (length === tokens.length) return source;
    for (const held of this.held)
      if (commonPrefix(held, tokens) === held.length) this.redecodedTokens += Math.max(0, held.length - length);

    const sequence = this.branch(source, length);
    try {
      while (length < tokens.length) {
        const rows = tokens
          .slice(length, length + batchSize)
          .map((token, offset) => ({ token, position: length + offset, sequences: [sequence], wantsLogits: false }));
        this.decode(rows, { observer: observe?.(rows) });
        length += rows.length;
        yield;
      }
    } catch (error) {
      length = 0;
      throw error;
    } finally {
      // Cancelled work keeps what it has decoded so far.
      if (length > 0) this.keep({ tokens: tokens.slice(0, length), sequence });
      else this.free(sequence);
    }
    return this.resident.at(-1);
  }

  private reusable(prefix: { tokens: number[] }, tokens: number[]): number {
    const length = commonPrefix(prefix.tokens, tokens);
    return this.context.model.rewinds || length === prefix.tokens.length ? length : 0;
  }

  /** The prefix that saves most decoding, brought back into the context if it was parked. */
  private find(tokens: number[], tooLarge: Parked[] = []): Resident | undefined {
    let best: Resident | Parked | undefined;
    let longest = 0;
    for (const candidate of [
      ...this.resident.toReversed(),
      ...this.parking.all.filter((one) => !tooLarge.includes(one)),
    ]) {
      const length = this.reusable(candidate, tokens);
      // A few shared template tokens are not worth bringing back a whole parked prefix.
      const worthwhile =
        'sequence' in candidate || (length * 8 >= candidate.tokens.length && length > longest + fewTokens);
      if (length > longest && worthwhile) [best, longest] = [candidate, length];
    }
    if (!best) return undefined;
    if ('state' in best) return this.unpark(best) ?? this.find(tokens, [...tooLarge, best]);
    this.resident = [...this.resident.filter((other) => other !== best), best];
    return best;
  }

  private unpark(parked: Parked): Resident | undefined {
    const sequence = this.branch(undefined, 0);
    while (!this.context.restore(sequence, parked.state)) {
      if (this.resident.length === 0) return void this.free(sequence);
      this.parkOldest();
    }
    this.parking.markUsed(parked);
    this.keep({ tokens: parked.tokens, sequence });
    return this.resident.at(-1);
  }

  private keep(prefix: Resident): void {
    const covered = this.resident.filter((old) => this.reusable(prefix, old.tokens) === old.tokens.length);
    for (const { sequence } of covered) this.free(sequence);
    this.resident = [...this.resident.filter((old) => !covered.includes(old)), prefix];
    if (this.resident.length > mostResident) this.parkOldest();
  }

  /** Moves the least recently used prefix to ordinary memory, unless nearly all of it lives on in another. */
  private parkOldest(): void {
    const oldest = this.resident.shift();
    if (!oldest) throw new OffbookError('engine', 'The model ran out of cache. Shorten the prompt and try again.');
    const { tokens, sequence } = oldest;
    const livesOn = [...this.resident, ...this.parking.all].some(
      (other) => this.reusable(other, tokens) > tokens.length - fewTokens,
    );
    if (!livesOn && this.context.savedSize(sequence) <= this.parking.budget) {
      this.parking.add({ tokens, state: this.context.save(sequence), held: false });
    }
    this.free(sequence);
  }

  private branch(source: Resident | undefined, length: number): number {
    const sequence = this.freeSequences.pop();
    if (sequence === undefined) throw new Error('A branch was made without a reservation.');
    if (source && length > 0) this.context.copy(source.sequence, sequence, length);
    return sequence;
  }

  private free(sequence: number): void {
    this.context.clear(sequence);
    this.freeSequences.push(sequence);
  }
}
