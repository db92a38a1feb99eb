import { Template } from '@huggingface/jinja';
import { OffbookError, toFailure } from '../../contract/errors';
import type { Message } from '../protocol';

/** Templates that print today's date would change every prompt, and so every gate score, overnight. */
const fixedDate = '26 Jul 2024';

/** The model's own Jinja template, with system messages moved to where it accepts them. */
export class ChatTemplate {
  private readonly template: Template;
  private readonly takesFirstSystem: boolean;
  private readonly takesLaterSystem: boolean;
  private readonly replyLead: string;

  constructor(
    source: string,
    private readonly specialTokens: { bos_token: string; eos_token: string },
  ) {
    try {
      this.template = new Template(source.replaceAll('strftime_now', 'fixed_date'));
      this.replyLead = this.findReplyLead();
    } catch (error) {
      throw unusable(toFailure(error).message);
    }
    if (!this.showsInOrder(['user', 'assistant', 'user'])) throw unusable('it cannot show a plain conversation');
    this.takesFirstSystem = this.showsInOrder(['system', 'user', 'assistant', 'user']);
    this.takesLaterSystem = this.showsInOrder(['system', 'user', 'assistant', 'system', 'user']);
  }

  /** Renders the messages and opens the model's reply, with thinking switched off. */
  render(messages: Message[]): string {
    const accepted: Message[] = [];
    let carried = '';
    for (const [index, { role, content }] of messages.entries()) {
      if (role === 'system' && !(index === 0 ? this.takesFirstSystem : this.takesLaterSystem)) {
        carried += `${content}\n\n`;
      } else {
        accepted.push({ role, content: carried + content });
        carried = '';
      }
    }
    return this.apply(accepted) + this.replyLead;
  }

  /** What must follow the template's generation prompt before spoken words can: a closed thought, or a channel. */
  private findReplyLead(): string {
    const question: Message = { role: 'user', content: 'probe-0' };
    const opened = this.apply([question]);
    const [answered = ''] = this.apply([question, { role: 'assistant', content: 'probe-1' }], false).split('probe-1');
    const lead = answered.startsWith(opened) ? answered.slice(opened.length) : '';
    // A lone space belongs to the reply's first token.
    if (lead.trim()) return lead;
    return /<think>\s*$/.test(opened) ? '\n</think>\n\n' : '';
  }

  private apply(messages: Message[], openReply = true): string {
    return this.template.render({
      ...this.specialTokens,
      messages,
      add_generation_prompt: openReply,
      enable_thinking: false,
      fixed_date: () => fixedDate,
    });
  }

  private showsInOrder(roles: Message['role'][]): boolean {
    const messages = roles.map((role, index) => ({ role, content: `probe-${index}` }));
    try {
      return (
        this.apply(messages)
          .match(/probe-\d/g)
          ?.join() === messages.map(({ content }) => content).join()
      );
    } catch {
      // Templates refuse a role by raising an exception.
      return false;
    }
  }
}

function unusable(reason: string): OffbookError {
  return new OffbookError('model', `This model's chat template cannot be used (${reason}). Choose another model.`);
}
