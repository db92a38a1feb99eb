import { afterAll, expect, inject, it, onTestFinished } from 'vitest';
import { Engine } from '../../src-main/engine/engine';
import { conversation, greedy } from '../support/engine';
import { scratchFolders } from '../support/places';
import { randomFloats } from '../support/random';
import { writeTinyModel } from '../support/tiny-models';

const model = inject('model');
const scratch = scratchFolders(afterAll);
const turn = { priority: 'turn' };

function open(path, options) {
  const engine = new Engine(path, options);
  onTestFinished(() => engine.close());
  return engine;
}

it("keeps each player's text and steering to their own reply, when turns share batches", async () => {
  const engine = open(model.path, { context: 4096 });
  // Repeating a word leaves the likeliest token so far ahead that rounding cannot change it.
  const words = ['apple', 'river', 'candle', 'horse'];
  const prompts = await engine.request(
    'encode',
    words.map((word) => ({ ...conversation('You are Gil.', 'Go on.'), opening: `${word} `.repeat(12).trim() })),
  );
  const wrecking = { layers: [10], vectors: randomFloats(3)(model.width, 400) };
  const order = [];
  const play = async (prompt, player) =>
    (
      await engine.request(
        'generate',
        { prompts: [prompt], sampling: { ...greedy, maxTokens: 8 }, steering: player === 1 ? wrecking : undefined },
        { ...turn, onEvent: () => order.push(player) },
      )
    )[0].text;
  const together = await Promise.all(prompts.map(play));
  expect(together.map((text, player) => text === ` ${words[player]}`.repeat(8))).toEqual([true, false, true, true]);
  expect(order.indexOf(2)).toBeLessThan(order.lastIndexOf(0));
});

it.each(['qwen3', 'gemma2', 'lfm2'])(
  'decodes no held profile twice on %s, though conversations overflow the budget',
  async (architecture) => {
    const path = await writeTinyModel(`${scratch()}/tiny.gguf`, architecture);
    const profiles = Array.from({ length: 12 }, (_, n) => `${n} is who you are. ${'You like the river. '.repeat(12)}`);
    const measuring = open(path);
    const held = await measuring.request(
      'encode',
      profiles.map((profile) => conversation(profile, '.')),
    );
    const bytes = await measuring.request('weigh', held[11]);
    const decodedWith = async (parkingBytes) => {
      const engine = open(path, { parkingBytes });
      for (const prompt of held) await engine.request('hold', prompt);
      const counts = [];
      for (let round = 0; round < 3; round++) {
        for (const profile of profiles) {
          const prompts = await engine.request('encode', [
            conversation(profile, `${round} and then something else entirely`),
          ]);
          const before = await engine.request('decodedTokens');
          await engine.request('generate', { prompts, sampling: { ...greedy, maxTokens: 1 } }, turn);
          counts.push((await engine.request('decodedTokens')) - before);
        }
      }
      return [Math.max(...counts) > held[0].shared / 2, (await engine.request('redecodedTokens')) > 0];
    };
    expect(await decodedWith(bytes * 14)).toEqual([false, false]);
    expect(await decodedWith(bytes * 2)).toEqual([true, true]);
  },
);
