import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { conversationFor } from '../src-main/characters/prompt';
import { defaultSampling } from '../src-main/characters/speech';
import type { Exchange } from '../src-main/contract/queries';
import { quantile } from '../src-main/contract/thresholds';
import { printTable } from './bench-setup';
import { measure, type Workbench } from './speed-workbench';

interface Timing {
  firstWord: number;
  /** Between streamed pieces, which are single tokens. */
  gaps: number[];
}

const turns = 12;
const maxTokens = 40;

async function timeStream(url: string, body: object, isText: RegExp, headers = {}): Promise<Timing> {
  const started = performance.now();
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  const times: number[] = [];
  for await (const line of createInterface(Readable.fromWeb(response.body!))) {
    if (line.includes('"failure"')) throw new Error(line);
    if (isText.test(line)) times.push(performance.now());
  }
  return {
    firstWord: (times[0] ?? performance.now()) - started,
    gaps: times.slice(1).map((time, n) => time - times[n]!),
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** One scripted chat through the studio's server and through llama-server, taking turns. The gate is kept shut. */
export async function compareChat({ reader, character, queries, offbook, peer }: Workbench): Promise<void> {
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

  const port = await freePort();
  const server = peer('llama-server', '--host', '127.0.0.1', '--port', String(port), '-c', '2048', '-np', '1');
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
    while (
      !(await fetch(`http://127.0.0.1:${port}/health`).then(
        ({ ok }) => ok,
        () => false,
      ))
    )
      await sleep(200);
    for (const [turn, { question }] of script.entries()) {
      // Each side first gets the history into its cache, as it would have after writing the last reply itself.
      const { temperature, topK, topP, minP, repeatPenalty } = defaultSampling;
      const sampling = {
        temperature,
        top_k: topK,
        top_p: topP,
        min_p: minP,
        repeat_penalty: repeatPenalty,
        seed: turn,
      };
      const complete = (prompt: number[], count: number): Promise<Timing> =>
        timeStream(
          `http://127.0.0.1:${port}/completion`,
          { ...sampling, prompt, n_predict: count, stream: true },
          /"content":"[^"]/,
        );
      const { tokens, shared } = prompts[turn]!;
      await complete(tokens.slice(0, shared), 1);
      (timings['llama-server'] ??= []).push(await complete(tokens, maxTokens));

      for (const { name, mode, url } of studios) {
        const { origin, hash } = await url;
        const call = (callName: string, extra: object): Promise<Timing> => {
          const input = {
            character: character.name,
            model: reader.record.id,
            history: historyAt(turn),
            ...mode,
            ...extra,
          };
          return timeStream(`${origin}/call`, { name: callName, input }, /"text"/, {
            authorization: `Bearer ${hash.slice(1)}`,
          });
        };
        await call('chat.prepare', {});
        (timings[`Offbook, ${name}`] ??= []).push(
          await call('chat.turn', { message: question, seed: turn, maxTokens }),
        );
        // Waits out the work that follows a turn, so that it does not slow the next contestant.
        await call('chat.prepare', {});
      }
    }
  } finally {
    for (const child of [server, ...studios.map((studio) => studio.child)]) child.kill();
  }

  const median = (values: number[]): number =>
    quantile(
      values.sort((a, b) => a - b),
      0.5,
    );
  const summary = (all: Timing[]): { firstWord: number; rate: number } => {
    const warm = all.slice(1);
    return {
      firstWord: median(warm.map(({ firstWord }) => firstWord)),
      rate: 1000 / median(warm.flatMap(({ gaps }) => gaps)),
    };
  };
  const bare = summary(timings['llama-server']!);
  printTable(
    `Chat: medians over ${turns} turns`,
    Object.entries(timings).map(([name, all]) => {
      const { firstWord, rate } = summary(all);
      return {
        through: name,
        'tokens a second': `${rate.toFixed(1)} (${(rate / bare.rate).toFixed(2)}×)`,
        'ms to the first word': `${firstWord.toFixed(0)} (${(firstWord / bare.firstWord).toFixed(2)}×)`,
      };
    }),
  );
}
