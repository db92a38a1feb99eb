import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { conversationFor } from '../src-main/characters/prompt';
import { printTable } from './bench-setup';
import { measure, type Workbench } from './speed-workbench';

/** Whole processes, from start to saved result. */
export async function compareTuning({ reader, folder, character, queries, offbook, peer }: Workbench): Promise<void> {
  const lines = [];
  for (const { question } of queries) {
    const prompt = await reader.engine.request('render', conversationFor(character, [], question));
    lines.push(prompt.replaceAll('\\', '\\\\').replaceAll('\n', '\\n'));
  }
  reader.engine.close();
  // The peer takes pairs, so each prompt is given once, on either side. Its time does not depend on which.
  const half = lines.length >> 1;
  const [positive, negative] = [join(folder, 'positive.txt'), join(folder, 'negative.txt')];
  await writeFile(positive, lines.slice(half, half * 2).join('\n'));
  await writeFile(negative, lines.slice(0, half).join('\n'));

  const tune = ['tune', character.name, '--model', reader.record.id];
  const paper = await measure(offbook(...tune, '--method', 'paper'));
  const runs = {
    'offbook tune --method paper': paper,
    'offbook tune --search-seconds 0': await measure(offbook(...tune, '--search-seconds', '0')),
    'offbook tune, again': await measure(offbook(...tune)),
    // The mean is the peer's faster method, and it needs each prompt in one micro-batch.
    'llama-cvector-generator': await measure(
      peer(
        'llama-cvector-generator',
        '--positive-file',
        positive,
        '--negative-file',
        negative,
        '--method',
        'mean',
        '-c',
        '1024',
        '-b',
        '1024',
        '-ub',
        '1024',
        '-o',
        join(folder, 'peer.gguf'),
      ),
    ),
  };
  printTable(
    `Tuning on ${queries.length} queries`,
    Object.entries(runs).map(([command, { seconds, peak }]) => ({
      command,
      seconds: seconds.toFixed(1),
      'times as fast': (runs['llama-cvector-generator'].seconds / seconds).toFixed(1),
      'GB beyond the weights': peak > 0 ? ((peak - reader.record.bytes) / 1e9).toFixed(2) : 'not measured',
    })),
  );
}
