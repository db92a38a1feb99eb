import { OffbookError } from '../../contract/errors';
import type { Conversation, EncodedPrompt, Message } from '../protocol';
import type { ChatTemplate } from './chat-template';
import { commonPrefix, commonSuffix } from '../token-lists';
import type { Vocabulary } from './vocabulary';

/**
 * Turns conversations into tokens. It finds a part's position by changing that part and seeing which tokens
 * change, which needs no knowledge of the template or the tokenizer.
 */
export class Encoder {
  private lastContext: { key: string; tokens: number[] } | undefined;

  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly template: ChatTemplate,
    private readonly contextLimit: number,
  ) {}

  render({ context, turn, opening = '' }: Conversation): string {
    return this.vocabulary.unprotect(this.text([...context, ...turn], opening));
  }

  encode({ context, turn, focus, opening = '' }: Conversation): EncodedPrompt {
    const messages = [...context, ...turn];
    const tokens = this.tokens(messages, opening);
    const replyStart = opening ? commonPrefix(tokens, this.tokens(messages)) : tokens.length;
    const shared = commonPrefix(tokens, this.contextTokens(context));
    const last = messages.at(-1);
    const at = focus && last ? last.content.lastIndexOf(focus) : -1;
    if (!focus || !last || at < 0) return { tokens, shared, replyStart, focus: { start: shared, end: replyStart } };

    const content = `${last.content.slice(0, at)}\u2603${last.content.slice(at + focus.length)}`;
    const changed = this.tokens([...messages.slice(0, -1), { ...last, content }], opening);
    const start = Math.min(commonPrefix(tokens, changed), replyStart - 1);
    const end = Math.max(start + 1, tokens.length - commonSuffix(tokens, changed));
    return { tokens, shared, replyStart, focus: { start, end } };
  }

  tokenise(text: string): number[] {
    this.assertWithinReach(text.length);
    return this.vocabulary.tokenise(this.vocabulary.protect(text));
  }

  /** A text far past the context is counted by its start, and the rest estimated. */
  count(text: string): number {
    const start = text.slice(0, this.contextLimit * 8);
    const { length } = this.tokenise(start);
    return text ? Math.round((length * text.length) / start.length) : 0;
  }

  /** The tokens that every turn on this context starts with. */
  private contextTokens(context: Message[]): number[] {
    const key = JSON.stringify(context);
    if (this.lastContext?.key !== key) {
      const bare = this.tokens([...context, { role: 'user', content: 'A' }]);
      const noted = this.tokens([...context, { role: 'system', content: '1' }, { role: 'user', content: 'A' }]);
      this.lastContext = { key, tokens: bare.slice(0, commonPrefix(bare, noted)) };
    }
    return this.lastContext.tokens;
  }

  private tokens(messages: Message[], opening = ''): number[] {
    return this.vocabulary.tokenise(this.text(messages, opening));
  }

  private text(messages: Message[], opening: string): string {
    this.assertWithinReach(messages.reduce((sum, { content }) => sum + content.length, 0));
    const safe = messages.map(({ role, content }) => ({ role, content: this.vocabulary.protect(content) }));
    return this.template.render(safe) + this.vocabulary.protect(opening);
  }

  /** Tokenising megabytes would stall the engine, only to find that they do not fit. */
  private assertWithinReach(characters: number): void {
    if (characters > this.contextLimit * 32) {
      throw new OffbookError(
        'input',
        `This is far more text than the model's ${this.contextLimit} tokens. Shorten the card or the message.`,
      );
    }
  }
}
