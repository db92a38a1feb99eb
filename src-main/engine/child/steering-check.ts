import { OffbookError } from '../../contract/errors';
import { logits } from './generate';
import type { PrefixCache } from './prefix-cache';
import type { Steps } from './scheduler';

/** Some architectures accept a control vector and never add it. On those a tuning would do nothing, unnoticed. */
export function* assertSteerable(cache: PrefixCache): Steps {
  const { info, vocabulary } = cache.context.model;
  const prompts = [{ tokens: vocabulary.tokenise('a').slice(0, 1), shared: 0 }];
  const steering = {
    layers: [Math.floor(info.layers / 2)],
    vectors: Float32Array.from({ length: info.width }, (_, index) => 100 * Math.sin(index + 1)),
  };
  const [plain] = yield* logits(cache, { prompts });
  const [steered] = yield* logits(cache, { prompts, steering });
  if (!plain?.some((value, token) => Math.abs(value - steered![token]!) > 1e-3)) {
    throw new OffbookError(
      'model',
      `llama.cpp ignores steering for the ${info.architecture} architecture, so it cannot be tuned. Choose another model.`,
    );
  }
}
