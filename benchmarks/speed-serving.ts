import { join } from 'node:path';
import { conversationFor } from '../src-main/characters/prompt';
import { defaultSampling } from '../src-main/characters/speech';
import type { Exchange } from '../src-main/contract/queries';
import type { Message } from '../src-main/engine/protocol';
import { printTable } from './bench-setup';
import { post, servePack, settle, streamChat } from './game-client';
import { measure, startLlamaServer, type Workbench } from './speed-workbench';
import { printTimings, timePieces, type Timing } from './timing';

const turns = 24;
const players = 4;
const { temperature, topK, topP, minP, repeatPenalty } = defaultSampling;
const settings = { temperature, top_k: topK, top_p: topP, min_p: minP, repeat_penalty: repeatPenalty, max_tokens: 40 };

interface Contestant {
  name: string;
  url: string;
  messagesFor: (history: Exchange[], message: string) => Message[];
  rest: () => Promise<unknown>;
}

/** The same scripted chats through `offbook serve` and `llama-server`, which is sent the prompt that Offbook builds. */
export async function compareServing(bench: Workbench): Promise<void> {
  const { reader, folder, character, queries, offbook } = bench;
  reader.engine.close();
  const servers = [];
  for (const method of ['single-pass', 'full']) {
    const subject = [character.name, '--model', reader.record.id, '--method', method];
    await measure(offbook('tune', ...subject, '--search-seconds', '0'));
    // A shut gate, so that both sides write a whole reply.
    await measure(offbook('adjust', ...subject, '--threshold', '99'));
    await measure(offbook('export', ...subject, '--to', join(folder, method)));
    servers.push({ name: `offbook serve, ${method}`, ...(await servePack(bench, join(folder, method))) });
  }
  // Flash attention speeds up the peer's prompts and slows down its replies, so it runs both ways.
  const peers = [];
  for (const flash of ['on', 'off'])
    peers.push({
      name: `llama-server -fa ${flash}`,
      ...(await startLlamaServer(bench, '-c', '4096', '-np', '4', '-kvu', '-fa', flash)),
    });
  const fullPrompt = (history: Exchange[], message: string): Message[] => {
    const { context, turn } = conversationFor(character, history, message);
    return [...context, ...turn];
  };
  const contestants: Contestant[] = [
    ...peers.map(({ name, url }) => ({ name, url, messagesFor: fullPrompt, rest: () => Promise.resolve() })),
    ...servers.map(({ name, url }) => ({
      name,
      url,
      messagesFor: (history: Exchange[], message: string) =>
        fullPrompt(history, message).filter(({ role }) => role !== 'system'),
      rest: () => settle(url),
    })),
  ];
  const script = queries.filter(({ kind }) => kind === 'answerable');
  const historyAt = (turn: number): Exchange[] =>
    script.slice(turn - (turn % 12), turn).map(({ question, response }) => ({ message: question, reply: response }));

  try {
    const timings: Record<string, Timing[]> = {};
    for (const [turn, { question }] of script.slice(0, turns + 1).entries()) {
      for (const { name, url, messagesFor, rest } of contestants) {
        // LLMUnity's warm-up, which both speak, gets the history into the cache as the last reply would have.
        const upToNow = messagesFor(historyAt(turn), '').filter(({ role }, at) => role !== 'system' || at === 0);
        await post(`${url}/completion`, {
          ...(await post<object>(`${url}/apply-template`, { messages: upToNow })),
          n_predict: 0,
        });
        await rest();
        const body = { ...settings, seed: turn, messages: messagesFor(historyAt(turn), question) };
        (timings[name] ??= []).push(await timePieces(streamChat(url, body)));
        await rest();
      }
    }
    printTimings(`Serving one player: medians over ${turns} turns`, timings, peers.length);

    const rows = [];
    for (const { name, url, messagesFor, rest } of contestants) {
      const started = performance.now();
      let tokens = 0;
      const play = async (_: unknown, player: number): Promise<void> => {
        const history: Exchange[] = [];
        for (const { question } of script.slice(turns + player * 5).slice(0, 5)) {
          const pieces = [];
          for await (const piece of streamChat(url, {
            ...settings,
            seed: player,
            messages: messagesFor(history, question),
          }))
            pieces.push(piece);
          history.push({ message: question, reply: pieces.join('') });
          tokens += pieces.length;
        }
      };
      await Promise.all(Array.from({ length: players }, play));
      rows.push({ name, tokens, rate: tokens / ((performance.now() - started) / 1000) });
      await rest();
    }
    const peerRate = Math.max(...rows.slice(0, peers.length).map(({ rate }) => rate));
    printTable(
      `${players} players at once, five turns each with no pause`,
      rows.map(({ name, tokens, rate }) => ({
        through: name,
        'reply tokens': tokens,
        'a second': `${rate.toFixed(1)} (${(rate / peerRate).toFixed(2)}×)`,
      })),
    );
  } finally {
    for (const { child } of [...servers, ...peers]) child.kill('SIGKILL');
  }
}
