import type { CallOutput } from '../contract/calls';
import type { Pack } from '../contract/packs';

type Sized = Pick<Pack, 'model' | 'context' | 'characters'>;

const conversationBytes = 256 * 2 ** 20;
/** Two Node processes, and llama.cpp's working buffers. */
const programBytes = 400 * 2 ** 20;

/** The cache has room for every profile and some conversations. */
export function memoryNeeds({ model, context: tokens, characters }: Sized): CallOutput<'packs.export'>['memory'] {
  const profiles = characters.map(({ decoded }) => decoded);
  const context = Math.round(tokens * Math.min(...profiles.map((one) => one.bytes / one.tokens)));
  const cache = profiles.reduce((sum, { bytes }) => sum + bytes, Math.min(context, conversationBytes));
  return { model: model.bytes, context, cache, total: model.bytes + context + cache + programBytes };
}
