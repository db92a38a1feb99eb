import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toFailure } from '../src-main/contract/errors';
import type { Pack } from '../src-main/contract/packs';
import type { Message } from '../src-main/engine/protocol';
import { packageRoot } from '../src-main/store/locations';
import { PackFolder } from '../src-main/store/pack-folder';
import { readLabelledCharacters, type LabelledCharacter } from '../src-main/tuning/bank/bank';
import { printTable } from './bench-setup';
import { post, servePack, settle, statsOf, streamChat } from './game-client';
import { measure, memoryOf, startLlamaServer, type Workbench } from './speed-workbench';
import { median } from './timing';

const bank = join(packageRoot, 'resources', 'bank');

/** Bank characters, as only speed and memory are measured on them. */
async function exportCast(
  { reader, folder, offbook }: Workbench,
  size: number,
): Promise<{ path: string; pack: Pack; cast: LabelledCharacter[]; seconds: number }> {
  reader.engine.close();
  const cast = (await readLabelledCharacters(bank)).slice(0, size);
  const names = cast.map(({ character }) => character.name);
  const cards = readdirSync(bank).filter((name) => name.endsWith('.card.json'));
  await measure(offbook('character', 'import', ...cards.map((name) => join(bank, name))));
  const onModel = ['--model', reader.record.id];
  for (const name of names) await measure(offbook('tune', name, ...onModel, '--search-seconds', '0'));
  const path = join(folder, `cast of ${size}`);
  const { seconds } = await measure(offbook('export', ...names, ...onModel, '--to', path));
  return { path, pack: (await new PackFolder(path).read()).record, cast, seconds };
}

/** Twenty characters spoken to in turn, for four rounds. The first loads each profile. */
export async function compareCast(bench: Workbench): Promise<void> {
  const { path, pack, cast, seconds } = await exportCast(bench, 20);
  const started = performance.now();
  const ours = await servePack(bench, path);
  const startUp = (performance.now() - started) / 1000;
  await settle(ours.url);
  const peer = await startLlamaServer(bench, '-c', '4096');
  const rows = [];
  for (const [name, { url, child }] of Object.entries({ 'llama-server': peer, 'offbook serve': ours })) {
    const histories = cast.map(({ character }): Message[] =>
      url === peer.url ? [{ role: 'system', content: character.profile }] : [],
    );
    const turns = [];
    for (let round = 0; round < 4; round++) {
      for (const [index, { character, queries }] of cast.entries()) {
        const messages = histories[index]!;
        const asked = queries.filter(({ kind, question }) => kind === 'answerable' && question.length < 80)[round]!;
        messages.push({ role: 'user', content: asked.question });
        const before = url === peer.url ? 0 : await settle(url);
        const began = performance.now();
        const answer = await post<{ choices: { message: Message }[]; timings?: { prompt_n: number } }>(
          `${url}/v1/chat/completions`,
          { model: character.name, messages, max_tokens: 16, seed: 1 },
        );
        const time = performance.now() - began;
        messages.push(answer.choices[0]!.message);
        // Offbook's count takes in the gate, the reply and the idle work afterwards.
        const tokens = answer.timings?.prompt_n ?? (await settle(url)) - before;
        if (round > 0) turns.push({ time, tokens });
      }
    }
    rows.push({
      through: name,
      'profile tokens decoded again': url === peer.url ? '' : (await statsOf(url)).profileTokensDecodedAgain,
      'median tokens decoded': median(turns.map(({ tokens }) => tokens)),
      'median ms a turn': median(turns.map(({ time }) => time)).toFixed(0),
      'peak GB': (memoryOf(child.pid!, 'VmHWM') / 1e9).toFixed(2),
    });
    child.kill('SIGKILL');
  }
  const profile = median(pack.characters.map(({ decoded }) => decoded.tokens));
  printTable(
    `20 characters in turn; median profile ${profile} tokens; export ${seconds.toFixed(0)} s, start ${startUp.toFixed(0)} s`,
    rows,
  );
}

/** 32 clients play 1,000 turns. Besides those, one request in ten is dropped half way, and one in ten is malformed. */
export async function soak(bench: Workbench): Promise<void> {
  const { path, cast } = await exportCast(bench, 4);
  const { url, child } = await servePack(bench, path);
  const counts = { answered: 0, failed: 0, dropped: 0, refused: 0, 'wrongly accepted': 0 };
  let begun = 0;
  const rows: Record<string, string | number>[] = [];
  const malformed = ['{"messages": [', '[]', JSON.stringify({ model: 'nobody', messages: [] }), 'x'.repeat(2 ** 21)];
  const client = async (_: unknown, id: number): Promise<void> => {
    const { character, queries } = cast[id % cast.length]!;
    const history: Message[] = [];
    for (let n; (n = begun++) < 1000;) {
      const said: Message = { role: 'user', content: queries[(n * 7) % queries.length]!.question };
      const body = { model: character.name, max_tokens: 12, messages: [...history.slice(-4), said] };
      if (n % 10 === 3) {
        const response = await fetch(`${url}/v1/chat/completions`, {
          method: 'POST',
          body: malformed[((n / 10) % 4) | 0],
        });
        await response.text();
        counts[response.status >= 400 && response.status < 500 ? 'refused' : 'wrongly accepted']++;
      }
      if (n % 10 === 7) {
        // Half leave while they wait, and half at their first word.
        const leave = new AbortController();
        const first = streamChat(url, body, leave.signal)
          .next()
          .catch(() => undefined);
        await (n % 20 === 7 ? first : sleep(20));
        leave.abort();
        counts.dropped++;
      }
      try {
        let content = '';
        for await (const piece of streamChat(url, body)) content += piece;
        history.push(said, { role: 'assistant', content });
        counts.answered++;
      } catch (error) {
        console.error(toFailure(error).message);
        counts.failed++;
      }
      if ((counts.answered + counts.failed) % 100 === 0)
        rows.push({ ...counts, MB: Math.round(memoryOf(child.pid!, 'VmRSS') / 1e6) });
    }
  };
  await Promise.all(Array.from({ length: 32 }, client)).finally(() => child.kill('SIGKILL'));
  printTable('32 clients', rows);
}
