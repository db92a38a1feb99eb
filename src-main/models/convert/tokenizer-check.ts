import { Tokenizer } from '@huggingface/tokenizers';
import type { Engine } from '../../engine/engine';
import type { Conversation } from '../../engine/protocol';
import { cannotConvert } from './refusal';

const awkwardTexts = [
  "The keeper's lamp wasn't lit; SHE'D said they'll mend it by 10:45 on 2024-03-09, for 1,234.50 crowns.",
  '  two spaces,\ttabs,\n\n\nblank lines   and a trailing space ',
  '*nods* "Well..." (aside) -- what?! a_b/c {x: [1, 22, 333, 4444]}',
  'Grüße, señor: déjà vu. Привет. 你好，世界。 こんにちは 🙂🔥',
];

/** Refuses a converted model whose prompts tokenise otherwise than with Hugging Face's own tokenizer. */
export async function assertSameTokens(engine: Engine, tokenizerJson: object, signal: AbortSignal): Promise<void> {
  const reference = new Tokenizer(tokenizerJson, {});
  for (const content of awkwardTexts) {
    const conversation: Conversation = {
      context: [
        { role: 'user', content },
        { role: 'assistant', content },
      ],
      turn: [{ role: 'user', content }],
    };
    const text = await engine.request('render', conversation, { signal });
    const [prompt] = await engine.request('encode', [conversation], { signal });
    if (prompt?.tokens.join() !== reference.encode(text, { add_special_tokens: false }).ids.join()) {
      throw cannotConvert('llama.cpp would split its prompts into other tokens than it was trained on');
    }
  }
}
