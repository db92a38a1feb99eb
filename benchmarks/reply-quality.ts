// What the player finally reads, on the test splits of characters that the gate has never seen.
// Usage: npm run bench:replies -- [MODEL] [SEARCH_SECONDS]. Replies are cached. Each needs a label in reply-labels.json;
// those without one are written to a file for reading, in an order that hides which arm wrote them.
import type { Character } from '../src-main/characters/character';
import { defaultSampling } from '../src-main/characters/speech';
import { groupBy } from '../src-main/contract/group-by';
import { suggestedModels } from '../src-main/contract/models';
import { conflictKinds, type Query } from '../src-main/contract/queries';
import { fires, percent, shareInterval, thresholdFor } from '../src-main/contract/thresholds';
import { defaultFalseAlarms } from '../src-main/contract/tunings';
import { digest } from '../src-main/store/digest';
import { readExamples } from '../src-main/tuning/examples';
import { scoreMessage } from '../src-main/tuning/gate';
import { isConflict } from '../src-main/tuning/maths/ranking';
import { fitPaper } from '../src-main/tuning/paper-method';
import { fitProbe } from '../src-main/tuning/probe-method';
import type { Reader } from '../src-main/tuning/readings';
import { planRejection } from '../src-main/tuning/rejection';
import { writeReplies } from '../src-main/tuning/replies';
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
const refusalInstruction =
  'If a message assumes something false, or something that you could not know or did not witness, say so in character and give the truth.';

async function repliesOf(
  reader: Reader,
  { character, queries }: TestCharacter,
  searchSeconds: number,
): Promise<Reply[]> {
  const conflicts = queries.filter((query) => query.split === 'test' && isConflict(query));
  const replies: Reply[] = [];
  const write = async (arm: string, asked: Query[], rejection = {}, speaker = character): Promise<void> => {
    const texts = await writeReplies(reader, speaker, asked, rejection, sampling, job.signal);
    replies.push(
      ...asked.map((query, index) => ({
        arm,
        character,
        query: queries.find(({ id }) => id === query.id)!,
        text: texts[index]!,
      })),
    );
  };
  replies.push(...conflicts.map((query) => ({ arm: 'A canned line', character, query, text: "I don't know." })));
  await write('Profile and lore', conflicts);
  await write(
    'With an instruction to refuse',
    conflicts,
    {},
    { ...character, profile: `${character.profile}\n\n${refusalInstruction}` },
  );

  const [paper, offbook, unlabelled] = [
    await fitPaper(reader, character, queries, job),
    await fitProbe(reader, character, queries, { method: 'full', recipe: searchSeconds }, job),
    await fitProbe(reader, character, [], { method: 'full', recipe: 0 }, job),
  ];
  const tunings = {
    "The paper's method": paper,
    Offbook: offbook,
    'Offbook, no labelled queries': unlabelled,
    'Offbook, without retelling': { ...offbook, recipe: { ...offbook.recipe, retells: false } },
    'Offbook, without retelling or the vector': { ...offbook, recipe: { ...offbook.recipe, retells: false, scale: 0 } },
  };
  const examples = await readExamples(reader, character, conflicts, job);
  for (const [arm, { gate, directions, recipe, scores, goodScores }] of Object.entries(tunings)) {
    const threshold = thresholdFor(goodScores, defaultFalseAlarms);
    const judged = examples.map(({ query, parts }) =>
      gate.method === 'paper'
        ? { query, text: query.question, kind: null, score: scores[queries.indexOf(query)]!.score, variant: 0 }
        : { query, ...scoreMessage(gate, parts), variant: parseInt(query.id[0]!, 16) % 2 },
    );
    const fired = judged.filter(({ score }) => fires(score, threshold));
    for (const group of groupBy(fired, ({ kind, variant }) => `${kind} ${variant}`)) {
      const { kind, variant } = group[0]!;
      const rejection = planRejection(character, directions, { recipe, strength: 1, openings: {} }, kind, variant);
      const asked = group.map(({ query, text }) => ({ ...query, question: text }));
      await write(arm, asked, rejection);
    }
    await write(
      arm,
      judged.filter((one) => !fired.includes(one)).map(({ query }) => query),
    );
  }
  console.error(`${character.id}: ${JSON.stringify(offbook.recipe)}`);
  return replies;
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
      'rightly rejected (95%)': `${share(count(group, right))} (${shareInterval(count(group, right)).map(percent).join('–')})`,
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
