import { OffbookError } from '../../contract/errors';
import { batchSize, type Context, type Row } from './context';
import { commonPrefix, compareTokens } from '../token-lists';

/** Prompts that are decoded together, one per branch. */
export interface Wave {
  /** Positions in the caller's list. */
  indexes: number[];
  /** The cache cells that they need beyond the prefix. */
  cells: number;
}

export interface WaveLimits {
  prompts: number;
  cells: number;
  /** Cells to set aside for each prompt's reply. */
  replyCells: number;
}

export function assertFits(context: Context, tokenCount: number): void {
  const { contextLimit } = context.model.info;
  if (tokenCount > contextLimit) {
    throw new OffbookError(
      'input',
      `This needs ${tokenCount} tokens and the model takes ${contextLimit}. Shorten the profile or the message.`,
    );
  }
}

/** The longest start that all prompts have in common, up to `limit` tokens. */
export function sharedPrefix(prompts: number[][], limit: number): number[] {
  const [first = []] = prompts;
  const length = prompts.reduce((shortest, tokens) => Math.min(shortest, commonPrefix(first, tokens)), limit);
  return first.slice(0, length);
}

/** Groups prompts so that those with a common start meet in one wave. A prompt over the limits goes alone. */
export function planWaves(prompts: number[][], start: number, merge: boolean, limits: WaveLimits): Wave[] {
  const waves: Wave[] = [];
  let previous: number[] = [];
  for (const [index, tokens] of [...prompts.entries()].sort(([, a], [, b]) => compareTokens(a, b))) {
    const alone = tokens.length - start + limits.replyCells;
    const added = merge ? alone - (commonPrefix(previous, tokens) - start) : alone;
    const wave = waves.at(-1);
    if (wave && wave.indexes.length < limits.prompts && wave.cells + added <= limits.cells) {
      wave.indexes.push(index);
      wave.cells += added;
    } else {
      waves.push({ indexes: [index], cells: alone });
    }
    previous = tokens;
  }
  return waves;
}

export interface Branch {
  tokens: number[];
  sequence: number;
}

/** Lays out the branches' tokens from `start` on as batches that llama.cpp will run in exactly this order. */
export function layOut(branches: Branch[], start: number, recurrent: boolean): Row[][] {
  return recurrent ? rectangles(branches, start) : tree(branches, start);
}

/** A token on which neighbouring branches agree is decoded once for all of them. */
function tree(branches: Branch[], start: number): Row[][] {
  const rows: Row[] = [];
  let previous: number[] = [];
  let path: Row[] = [];
  for (const { tokens, sequence } of branches) {
    path = path.slice(0, Math.max(0, commonPrefix(previous, tokens) - start));
    for (const row of path) row.sequences.push(sequence);
    for (const token of tokens.slice(start + path.length)) {
      const row = { token, position: start + path.length, sequences: [sequence], wantsLogits: false };
      path.push(row);
      rows.push(row);
    }
    previous = tokens;
  }
  return Array.from({ length: Math.ceil(rows.length / batchSize) }, (_, n) =>
    rows.slice(n * batchSize, (n + 1) * batchSize),
  );
}

/** llama.cpp reorders a recurrent model's batch unless each sequence has equally many tokens in it. */
function rectangles(branches: Branch[], start: number): Row[][] {
  const batches: Row[][] = [];
  for (let position = start; ;) {
    const open = branches.filter(({ tokens }) => tokens.length > position);
    if (open.length === 0) return batches;
    const from = position;
    position = Math.min(from + Math.floor(batchSize / open.length), ...open.map(({ tokens }) => tokens.length));
    batches.push(
      open.flatMap(({ tokens, sequence }) =>
        tokens
          .slice(from, position)
          .map((token, offset) => ({ token, position: from + offset, sequences: [sequence], wantsLogits: false })),
      ),
    );
  }
}
