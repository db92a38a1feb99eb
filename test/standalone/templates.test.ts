import { expect, it } from 'vitest';
import { ChatTemplate } from '../../src-main/engine/child/chat-template';
import { realTemplate } from '../support/templates';

const messages = ['system', 'user', 'assistant', 'system', 'user'].map((role, n) => ({ role, content: `part${n}` }));
const render = (name) => new ChatTemplate(realTemplate(name), { bos_token: '<s>', eos_token: '</s>' }).render(messages);

it.each([
  ['google-gemma-2-2b-it', '<start_of_turn>model\n'],
  ['meta-llama-Llama-3.2-3B-Instruct', '<|end_header_id|>\n\n'],
  ['mistralai-Mistral-Nemo-Instruct-2407', '[/INST]'],
  ['microsoft-Phi-3.5-mini-instruct', '<|assistant|>\n'],
  ['Qwen-Qwen3-0.6B', '</think>\n\n'],
  ['Qwen3.5-4B', '</think>\n\n'],
  ['deepseek-ai-DeepSeek-R1-Distill-Llama-8B', '</think>\n\n'],
  ['openai-gpt-oss-120b', '<|channel|>final<|message|>'],
])('%s shows every message in order, and ends where speech begins', (name, ending) => {
  const text = render(name);
  expect(text.match(/part\d/g)).toEqual(messages.map(({ content }) => content));
  expect(text.slice(-ending.length)).toBe(ending);
});

it("does not put today's date into a prompt", () => {
  expect(render('meta-llama-Llama-3.2-3B-Instruct')).toContain('26 Jul 2024');
});
