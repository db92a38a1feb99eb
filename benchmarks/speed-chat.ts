import { once } from 'node:events';

import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';

import { conversationFor } from '../src-main/characters/prompt';

import type { Exchange } from '../src-main/contract/queries';
import { openBareModel } from './bare-llama';
import { measure, type Workbench } from './speed-workbench';
import { printTimings, timePieces, type Timing } from './timing';

const bareName = 'llama.cpp, bare';
const turns = 12;
const maxTokens = 40;

async function* callStudio({ origin, hash }: URL, name: string, input: object): AsyncGenerator<string> {
  const headers = { authorization: `Bearer ${hash.slice(1)}` };
  const response = await fetch(`${origin}/call`, { method: 'POST', headers, body: JSON.stringify({ name, input }) });
  for await (const line of createInterface(Readable.fromWeb(response.body!))) {
    if (line.includes('"failure"')) throw new Error(line);
    if (line.includes('"text"')) yield line;
  }
}

/** One scripted chat through the studio's server and through bare llama.cpp, taking turns. The gate is kept shut. */
export async function compareChat({ reader, character, queries, offbook }: Workbench): Promise<void> {
  const subject = [character.name, '--model', reader.record.id];
  for (const method of ['full', 'single-pass']) {
    await measure(offbook('tune', ...subject, '--method', method, '--search-seconds', '0'));
    await measure(offbook('adjust', ...subject, '--method', method, '--threshold', '99'));
  }
  const script = queries.filter(({ kind }) => kind === 'answerable').slice(0, turns + 1);
  const historyAt = (turn: number): Exchange[] =>
    script.slice(0, turn).map(({ question, response }) => ({ message: question, reply: response }));
  const prompts = await reader.engine.request(
    'encode',
    script.map(({ question }, turn) => conversationFor(character, historyAt(turn), question)),
  );
  reader.engine.close();

  const bareModel = await openBareModel(reader.record.path);
  const modes = {
    plain: { plain: true },
    'single-pass gate': { method: 'single-pass' },
    'full gate': { method: 'full' },
  };
  // A studio each, or one would find another's work in its cache.
  const studios = Object.entries(modes).map(([name, mode]) => {
    const child = offbook('--browser', '--no-open', '--json');
    return {
      name,
      mode,
      child,
      url: once(child.stdout!, 'data').then(([line]) => new URL((JSON.parse(String(line)) as { url: string }).url)),
    };
  });
  const timings: Record<string, Timing[]> = {};
  try {
    for (const [turn, { question }] of script.entries()) {
      // Each side first gets the history into its cache, as it would have after writing the last reply itself.
      const { tokens, shared } = prompts[turn]!;
      await timePieces(bareModel.complete(tokens.slice(0, shared), 1, turn));
      (timings[bareName] ??= []).push(await timePieces(bareModel.complete(tokens, maxTokens, turn)));

      for (const { name, mode, url } of studios) {
        const input = { character: character.name, model: reader.record.id, history: historyAt(turn), ...mode };
        const call = async (callName: string, extra: object): Promise<Timing> =>
          timePieces(callStudio(await url, callName, { ...input, ...extra }));
        await call('chat.prepare', {});
        (timings[`Offbook, ${name}`] ??= []).push(
          await call('chat.turn', { message: question, seed: turn, maxTokens }),
        );
        // Waits out the work that follows a turn, so that it does not slow the next contestant.
        await call('chat.prepare', {});
      }
    }
  } finally {
    for (const { child } of studios) child.kill();
    await bareModel.close();
  }

  printTimings(`Chat: medians over ${turns} turns`, timings);
}
