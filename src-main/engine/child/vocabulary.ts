import { OffbookError } from '../../contract/errors';
import { literalPattern } from '../../contract/literal-pattern';
import type { Bindings } from './bindings';
import type { Pointer } from './structs';

/** A Unicode non-character: no token may span the place where it stands. */
const cut = '\uFDD0';
// llama_token_attr: unknown, control and user-defined.
const specialAttributes = 0b11001;

export class Vocabulary {
  readonly size: number;
  readonly bosText: string;
  readonly eosText: string;
  readonly handle: Pointer;
  private readonly specialStarts: RegExp | undefined;
  /** SentencePiece puts a space before each piece of text; these tokens take that space after a cut. */
  private readonly lineBreak: number[] | undefined;
  private readonly pieceBuffer = Buffer.alloc(1024);

  constructor(
    private readonly api: Bindings,
    model: Pointer,
  ) {
    this.handle = api.vocabulary(model);
    this.size = api.vocabularySize(this.handle);
    const textOf = (token: number): string => (token < 0 ? '' : api.tokenText(this.handle, token));
    this.bosText = textOf(api.bos(this.handle));
    this.eosText = textOf(api.eos(this.handle));

    const specials: string[] = [];
    for (let token = 0; token < this.size; token++) {
      if ((api.tokenAttributes(this.handle, token) & specialAttributes) === 0) continue;
      // Some vocabularies list runs of white space as special; those are ordinary text.
      const text = textOf(token);
      if (/[^\s▁]/.test(text)) specials.push(literalPattern(text));
    }
    this.specialStarts = specials.length > 0 ? new RegExp(`(?=${specials.join('|')}).`, 'gsu') : undefined;

    const lineBreak = this.tokenisePiece('\n');
    this.lineBreak = lineBreak.some((token) => this.bytes(token).includes(' ')) ? lineBreak : undefined;
  }

  /**
   * Marks text so that `tokenise` spells out any special token in it. llama.cpp's own switch for this
   * would not do: it still matches user-defined tokens such as `<think>`.
   */
  protect(text: string): string {
    const clean = text.replaceAll(cut, '');
    return this.specialStarts ? clean.replace(this.specialStarts, `$&${cut}`) : clean;
  }

  unprotect(text: string): string {
    return text.replaceAll(cut, '');
  }

  /** Tokenises a whole rendered prompt. */
  tokenise(text: string): number[] {
    const { lineBreak } = this;
    const tokens = text
      .split(cut)
      .flatMap((piece, index) =>
        index > 0 && lineBreak ? this.tokenisePiece(`\n${piece}`).slice(lineBreak.length) : this.tokenisePiece(piece),
      );
    const bos = this.api.bos(this.handle);
    return this.api.addsBos(this.handle) && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /** Valid until the next call. Control tokens have no bytes. */
  bytes(token: number): Buffer {
    const length = this.api.piece(this.handle, token, this.pieceBuffer, this.pieceBuffer.length, 0, false);
    return this.pieceBuffer.subarray(0, Math.max(0, length));
  }

  spell(tokens: number[]): string {
    // llama.cpp aborts on an unknown token.
    if (tokens.some((token) => token < 0 || token >= this.size)) {
      throw new OffbookError('input', `This model's tokens run from 0 to ${this.size - 1}. Send only those.`);
    }
    return Buffer.concat(tokens.map((token) => Buffer.from(this.bytes(token)))).toString();
  }

  endsReply(token: number): boolean {
    return this.api.endsReply(this.handle, token);
  }

  private tokenisePiece(text: string): number[] {
    const bytes = Buffer.from(text);
    // A space can become three byte tokens, and each run of text can gain one.
    const tokens = new Int32Array(bytes.length * 4 + 8);
    const count = this.api.tokenise(this.handle, bytes, bytes.length, tokens, tokens.length, false, true);
    return Array.from(tokens.subarray(0, count));
  }
}
