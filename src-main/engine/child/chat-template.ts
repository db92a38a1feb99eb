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

  constructor(
    source: string,
    private readonly specialTokens: { bos_token: string; eos_token: string },
  ) {
    try {
      this.template = new Template(source.replaceAll('strftime_now', 'fixed_date'));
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
    const text = this.apply(accepted);
    return /<think>\s*$/.test(text) ? `${text}\n</think>\n\n` : text;
  }

  private apply(messages: Message[]): string {
    return this.template.render({
      ...this.specialTokens,
      messages,
      add_generation_prompt: true,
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
