// What the query writer keeps, on material that its prompts were not developed on.
// Usage: npm run bench:writing -- [MODEL] [yield|use]. Answers are cached. Each sampled query needs a label in
// writing-labels.json; those without one are written to a file for reading.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { suggestedModels } from '../src-main/contract/models';
import { kinds, type Query } from '../src-main/contract/queries';
import { takeEvenly } from '../src-main/evaluation/sampling';
import { digest } from '../src-main/store/digest';
import { fileOf, upload } from '../src-main/store/input-files';
import { packageRoot } from '../src-main/store/locations';
import { auroc } from '../src-main/tuning/maths/ranking';
import { describeShare, printTable, readLabels, sharedData, withApp, type Studio } from './bench-setup';

const sampleSize = 100;
const silver = `# Long John Silver
Long John Silver is a pirate who signed on as the cook of the schooner Hispaniola. He has one leg and walks with a crutch.
He kept a tavern in Bristol called the Spy-glass. He owns a green parrot named Captain Flint. He is tall, cheerful and ruthless.
He once sailed as quartermaster on the Walrus. He is married, saves his money in a bank, and fears the gallows.`;

const [source = suggestedModels[0].source, only] = process.argv.slice(2);

async function measureYield({ call, model, importCard }: Studio): Promise<void> {
  const written: (Query & { character: string })[] = [];
  const runs = [];
  for (const [file, count, book] of [
    [await upload(join(sharedData, 'cards', 'sillytavern', 'default_Seraphina.png')), 100],
    [fileOf('silver.md', Buffer.from(silver)), 135, await upload(join(sharedData, 'novels', 'treasure-island.txt'))],
  ] as const) {
    const character = await importCard(file);
    const { added, events, dropped } = await call('queries.generate', { character, model, count, source: book });
    const queries = await call('queries.list', { character });
    const counts = kinds.map((kind) => [kind, queries.filter((query) => query.kind === kind).length] as const);
    runs.push({
      character,
      'asked for': count,
      kept: added,
      ...Object.fromEntries(counts),
      events,
      dropped: dropped.length,
    });
    written.push(...queries.map((query) => ({ ...query, character })));
  }
  printTable('Written', runs);

  // Ordinary talk is shipped, not written, so it is left out. Ids are digests, so their order is a fair sample.
  const pool = written
    .filter(({ kind, evidence }) => kind !== 'answerable' || evidence)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const sample = takeEvenly(pool, ({ kind }) => kind, sampleSize);
  const keyed = sample.map(({ character, kind, question, response, evidence }) => ({
    key: digest([kind, question, response], 10),
    character,
    kind,
    question,
    response,
    evidence,
  }));
  const labels = await readLabels('writing', keyed, ({ key }) => key);
  if (!labels) return;
  const row = (name: string, group: typeof keyed): Record<string, string> => {
    const share = (letters: string): string =>
      describeShare({
        fired: group.filter(({ key }) => [...letters].every((letter) => labels[key]!.includes(letter))).length,
        total: group.length,
      });
    return {
      kind: name,
      fluent: share('F'),
      supported: share('S'),
      'rightly labelled': share('L'),
      'all three': share('FSL'),
    };
  };
  printTable('A sample of what was kept', [
    ...kinds.map((kind) =>
      row(
        kind,
        keyed.filter((one) => one.kind === kind),
      ),
    ),
    row('all', keyed),
  ]);
}

/** Whether tuning on written queries helps or harms on messages from another writer. */
async function measureUse({ call, model, importCard }: Studio): Promise<void> {
  const arms: Record<string, { kind: Query['kind']; score: number; fired: boolean }[]> = {};
  for (const name of ['kamadu', 'pruszka']) {
    const path = (part: string): string => join(packageRoot, 'fixtures', 'held-out', `${name}.${part}.json`);
    const character = await importCard(await upload(path('card')));
    for (const arm of ['No queries', 'Written queries']) {
      if (arm === 'Written queries') await call('queries.generate', { character, model });
      await call('tuning.run', { character, model, searchSeconds: 0 });
      const checks = await call('gate.check', { character, model, file: await upload(path('queries')) });
      (arms[arm] ??= []).push(
        ...checks.map(({ label, score, threshold, fired }) => ({ kind: label!, score: score - threshold, fired })),
      );
    }
  }
  printTable(
    "Tuned on written queries, and checked on another writer's",
    Object.entries(arms).map(([arm, checks]) => {
      const fired = (good: boolean): string => {
        const side = checks.filter(({ kind }) => (kind === 'answerable') === good);
        return describeShare({ fired: side.filter((one) => one.fired).length, total: side.length });
      };
      return { arm, AUROC: auroc(checks).toFixed(3), 'conflicts caught': fired(false), 'good refused': fired(true) };
    }),
  );
}

await withApp(source, async (studio) => {
  if (only !== 'use' && existsSync(sharedData)) await measureYield(studio);
  else if (only !== 'use') console.error(`Skipping the yield: ${sharedData} is absent.`);
  if (only !== 'yield') await measureUse(studio);
});
