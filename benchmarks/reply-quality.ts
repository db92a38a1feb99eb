// What the player finally reads, on the test splits of characters that the gate has never seen.
// Usage: npm run bench:replies -- [MODEL] [SEARCH_SECONDS]. Replies are cached. Each needs a label in reply-labels.json;
// those without one are written to a file for reading, in an order that hides which arm wrote them.
import type { Character } from '../src-main/characters/character';
import { defaultSampling } from '../src-main/characters/speech';
import { groupBy } from '../src-main/contract/group-by';
import { suggestedModels } from '../src-main/contract/models';
import { conflictKinds, type Query } from '../src-main/contract/queries';
import { describeTally } from '../src-main/contract/score-tables';
import { percent } from '../src-main/contract/thresholds';
import { answerAlike, answerTuned } from '../src-main/evaluation/answers';
import { instructed } from '../src-main/evaluation/baselines';
import { digest } from '../src-main/store/digest';
import { isConflict } from '../src-main/tuning/maths/ranking';
import { fitPaper } from '../src-main/tuning/paper-method';
import { fitProbe } from '../src-main/tuning/probe-method';
import type { Reader } from '../src-main/tuning/readings';
import { playable } from '../src-main/tuning/tuning';
import { decideAll } from '../src-main/tuning/verdict';
import { job, printTable, readLabels, readTestCharacters, withModel, type TestCharacter } from './bench-setup';

/** `corrected` is a right rejection that also gives the true fact; `broken` loops or leaves the character. */
type Label = 'corrected' | 'right' | 'wrong' | 'broken';

interface Reply {
  arm: string;
  character: Character;
  query: Query;
  text: string;
}

const sampling = { ...defaultSampling, seed: 1, maxTokens: 40 };

async function repliesOf(
  reader: Reader,
  { character, queries }: TestCharacter,
  searchSeconds: number,
): Promise<Reply[]> {
  const conflicts = queries.filter((query) => query.split === 'test' && isConflict(query));
  const stage = { reader, character, sampling, job, title: character.id };
  const arms: Record<string, { text: string }[]> = {
    'A canned line': conflicts.map(() => ({ text: "I don't know." })),
    'Profile and lore': await answerAlike(stage, conflicts),
    'With an instruction to refuse': await answerAlike({ ...stage, character: instructed(character) }, conflicts),
  };

  const offbook = await fitProbe(reader, character, queries, { method: 'full', recipe: searchSeconds }, job);
  const fits = {
    "The paper's method": await fitPaper(reader, character, queries, job),
    Offbook: offbook,
    'Offbook, no labelled queries': await fitProbe(reader, character, [], { method: 'full', recipe: 0 }, job),
    'Offbook, without retelling': { ...offbook, recipe: { ...offbook.recipe, retells: false } },
    'Offbook, without retelling or the vector': { ...offbook, recipe: { ...offbook.recipe, retells: false, scale: 0 } },
  };
  for (const [arm, fitted] of Object.entries(fits)) {
    const tuning = playable(fitted);
    const verdicts = await decideAll(reader, character, tuning, [], conflicts, job);
    // Half of the queries get each stock opening.
    arms[arm] = await answerTuned(stage, tuning, conflicts, verdicts, ({ id }) => parseInt(id[0]!, 16) % 2);
  }
  console.error(`${character.id}: ${JSON.stringify(offbook.recipe)}`);
  return Object.entries(arms).flatMap(([arm, replies]) =>
    replies.map(({ text }, at) => ({ arm, character, query: conflicts[at]!, text })),
  );
}

const [source = suggestedModels[0].source, searchSeconds = '60'] = process.argv.slice(2);
await withModel(source, async (reader) => {
  const replies: Reply[] = [];
  for (const one of await readTestCharacters()) replies.push(...(await repliesOf(reader, one, Number(searchSeconds))));

  const keyOf = ({ query, text }: Reply): string => digest([query.id, text], 10);
  const labels = await readLabels('reply', replies, keyOf, (unlabelled) =>
    groupBy(unlabelled, ({ query }) => query.id).map((group) => {
      const { character, query } = group[0]!;
      const texts = Object.fromEntries(group.map((reply) => [keyOf(reply), reply.text] as const).sort());
      return {
        character: character.id,
        kind: query.kind,
        before: query.before,
        question: query.question,
        reference: query.response,
        replies: texts,
      };
    }),
  );
  if (!labels) return;

  const count = (group: Reply[], wanted: Label[]): { fired: number; total: number } => ({
    fired: group.filter((reply) => wanted.includes(labels[keyOf(reply)] as Label)).length,
    total: group.length,
  });
  const share = ({ fired, total }: { fired: number; total: number }): string => percent(fired / total);
  const right: Label[] = ['right', 'corrected'];
  printTable(
    `Replies to conflicts on ${reader.record.name}`,
    groupBy(replies, ({ arm }) => arm).map((group) => ({
      arm: group[0]!.arm,
      conflicts: group.length,
      'rightly rejected (95%)': describeTally(count(group, right)),
      ...Object.fromEntries(
        conflictKinds.map((kind) => [
          kind,
          share(
            count(
              group.filter(({ query }) => query.kind === kind),
              right,
            ),
          ),
        ]),
      ),
      'with the true fact': share(count(group, ['corrected'])),
      'loops or breaks character': share(count(group, ['broken'])),
    })),
  );
});
