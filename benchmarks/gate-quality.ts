// How well the gate tells conflicts from good messages on characters that it has never seen.
// Usage: npm run bench:gate -- [MODEL] [SECTION...]. Hidden states are cached, so a second run takes seconds.
import { conversationFor } from '../src-main/characters/prompt';
import { words } from '../src-main/characters/words';
import { fitWording } from '../src-main/conflicts/wording';
import { suggestedModels } from '../src-main/contract/models';
import { conflictKinds, type ConflictKind, type Query } from '../src-main/contract/queries';
import { percent, quantile, tally, thresholdFor } from '../src-main/contract/thresholds';
import { defaultFalseAlarms } from '../src-main/contract/tunings';
import { genreOf, readBank } from '../src-main/tuning/bank/bank';
import { obtainBankGate } from '../src-main/tuning/bank/bank-gate';
import { fitBankProbe } from '../src-main/tuning/bank/bank-probe';
import { calibrate } from '../src-main/tuning/calibration';
import { readExamples, type Example } from '../src-main/tuning/examples';
import { planFor, scoreMessage, type Gate } from '../src-main/tuning/gate';
import { ascending, auroc, isConflict, rank } from '../src-main/tuning/maths/ranking';
import { fitPaper } from '../src-main/tuning/paper-method';
import { readMessages, type Part, type Reader } from '../src-main/tuning/readings';
import { refineProbe } from '../src-main/tuning/refine';
import { unpackVectors } from '../src-main/tuning/tuning';
import { describeShare, job, printTable, readTestCharacters, withModel, type TestCharacter } from './bench-setup';

type Scored = Pick<Query, 'kind' | 'topic'> & { score: number };
type Row = Record<string, string | number>;

interface Study {
  reader: Reader;
  gate: Gate;
  goodScores: number[];
  threshold: number;
  cast: (TestCharacter & { examples: Example<Query>[] })[];
}

function describe(name: string, scored: Scored[]): Row {
  const { auroc: all, interval } = rank(scored);
  const atTenPercent = tally(scored, quantile(ascending(scored.filter((one) => !isConflict(one))), 0.9)).conflicts;
  const byKind = conflictKinds.map(
    (kind) => [kind, auroc(scored.filter((one) => one.kind === kind || !isConflict(one))).toFixed(2)] as const,
  );
  return {
    gate: name,
    queries: scored.length,
    'AUROC (95%)': `${all.toFixed(3)} (${interval.map((end) => end.toFixed(2)).join('–')})`,
    ...Object.fromEntries(byKind),
    'caught at 10%': percent(atTenPercent.fired / atTenPercent.total),
  };
}

function atThreshold(name: string, scored: Scored[], threshold: number): Row {
  const { conflicts, good } = tally(scored, threshold);
  return { messages: name, 'conflicts caught': describeShare(conflicts), 'good refused': describeShare(good) };
}

function scoreWith(gate: Gate, examples: Example<Query>[]): (Query & { score: number; likely: ConflictKind | null })[] {
  return examples.map(({ query, parts }) => {
    const { score, kind } = scoreMessage(gate, parts);
    return { ...query, score, likely: kind };
  });
}

const sections: Record<string, (study: Study) => Promise<void>> = {
  async unseen({ gate, cast, threshold }) {
    const scored = cast.flatMap(({ examples }) => scoreWith(gate, examples));
    const byWords = fitWording((await readBank()).flatMap(({ queries }) => queries));
    printTable('No labelled queries: all queries of the test characters', [
      describe(
        'Message length alone',
        scored.map((query) => ({ ...query, score: query.question.length })),
      ),
      describe(
        'Words alone, fitted on the bank',
        scored.map((query) => ({ ...query, score: byWords(query.question) })),
      ),
      describe('Offbook', scored),
    ]);
    printTable('At the default threshold', [
      atThreshold('All', scored, threshold),
      atThreshold(
        'Ordinary talk',
        scored.filter((query) => !isConflict(query) && !query.evidence),
        threshold,
      ),
      atThreshold(
        'Follow-ups',
        scored.filter(({ before }) => before),
        threshold,
      ),
      atThreshold(
        '25 words or more',
        scored.filter(({ question }) => words(question).length >= 25),
        threshold,
      ),
      ...cast.map(({ character, examples }) => atThreshold(character.id, scoreWith(gate, examples), threshold)),
    ]);
    const caught = scored.filter((query) => isConflict(query) && query.score > threshold);
    console.log(
      `\nKind named rightly: ${describeShare({ fired: caught.filter(({ kind, likely }) => kind === likely).length, total: caught.length })}`,
    );
  },

  async curve({ reader, gate, cast }) {
    const bank = [];
    for (const one of await readBank())
      bank.push({ genre: genreOf(one), examples: await readExamples(reader, one.character, one.queries, job) });
    const rows = [];
    for (const count of [3, 5, 10, 15, bank.length]) {
      const { probe, heldOut } = await fitBankProbe(bank.slice(0, count));
      const onTest = auroc(cast.flatMap(({ examples }) => scoreWith({ ...gate, ...probe }, examples)));
      rows.push({
        characters: count,
        queries: heldOut.length,
        'held-out bank genres': auroc(heldOut).toFixed(3),
        'test characters': onTest.toFixed(3),
      });
    }
    printTable('AUROC by the size of the bank', rows);
  },

  async labelled({ reader, gate, cast, goodScores, threshold }) {
    const arms: Record<string, Scored[]> = {};
    // Scores are taken from each tuning's own threshold, so that characters can be pooled.
    const add = (arm: string, queries: Query[], scores: { score: number }[], from: number): void => {
      const scored = queries.map((query, index) => ({ ...query, score: scores[index]!.score - from }));
      (arms[arm] ??= []).push(...scored.filter(({ split }) => split === 'test'));
    };
    const refinements = await Promise.all(cast.map(({ examples }) => refineProbe(gate, examples)));
    for (const [index, { character, queries, examples }] of cast.entries()) {
      const paper = await fitPaper(reader, character, queries, job);
      add("The paper's method", queries, paper.scores, thresholdFor(paper.goodScores, defaultFalseAlarms));
      add('Offbook, no labelled queries', queries, scoreWith(gate, examples), threshold);
      const { scored, shift } = refinements[index]!;
      add(
        'Offbook, refined',
        queries,
        scored,
        thresholdFor(
          calibrate(
            scored,
            goodScores.map((score) => score + shift),
          ).goodScores,
          defaultFalseAlarms,
        ),
      );
      const borrowed = scoreWith({ ...gate, ...refinements.at(index - 1)!.probe }, examples);
      add(
        "Offbook, another character's tuning",
        queries,
        borrowed,
        thresholdFor(calibrate(borrowed).goodScores, defaultFalseAlarms),
      );
    }
    printTable(
      "With the character's own queries: the test splits",
      Object.entries(arms).map(([arm, scored]) => describe(arm, scored)),
    );
    printTable(
      'At their default thresholds',
      Object.entries(arms).map(([arm, scored]) => atThreshold(arm, scored, 0)),
    );
  },

  async conversation({ reader, gate, cast, threshold }) {
    const arms: Record<string, Scored[]> = {};
    const { layers, spans } = planFor(gate);
    for (const { character, queries, examples } of cast.slice(0, 3)) {
      // 29 of the character's queries, conflicts among them, are the chat so far; 50 others are turn 30.
      const usable = queries.filter(({ before }) => !before).sort((a, b) => (a.id < b.id ? -1 : 1));
      const history = usable.slice(0, 29).map(({ question, response }) => ({ message: question, reply: response }));
      const asked = usable.slice(29, 79);
      const add = (arm: string, index: number, parts: Part[]): void =>
        void (arms[arm] ??= []).push({ ...asked[index]!, score: scoreMessage(gate, parts).score });
      asked.forEach((query, index) => add('Turn 1', index, examples[queries.indexOf(query)]!.parts));
      const later = asked.map(({ question }) => ({ question, before: history.at(-1) }));
      (await readMessages(reader, character, later, planFor(gate), job)).forEach((parts, index) =>
        add('Turn 30, full', index, parts),
      );
      const prompts = await reader.engine.request(
        'encode',
        asked.map(({ question }) => conversationFor(character, history, question)),
      );
      await reader.engine.request(
        'capture',
        { prompts: prompts.map((prompt) => ({ ...prompt, spans: spans(prompt) })), layers },
        { onEvent: ({ index, states }) => add('Turn 30, single-pass', index, [{ text: '', states }]) },
      );
    }
    printTable(
      'In conversation',
      Object.entries(arms).map(([arm, scored]) => ({
        ...atThreshold(arm, scored, threshold),
        AUROC: auroc(scored).toFixed(3),
      })),
    );
  },
};

const [source = suggestedModels[0].source, ...wanted] = process.argv.slice(2);
await withModel(source, async (reader) => {
  const bankGate = await obtainBankGate(reader, { whole: true }, job);
  const { goodScores } = bankGate.record;
  const cast = [];
  for (const one of await readTestCharacters())
    cast.push({ ...one, examples: await readExamples(reader, one.character, one.queries, job) });
  console.log(`# ${reader.record.name}, with the gate of ${bankGate.record.model.name}`);
  const study = {
    reader,
    cast,
    goodScores,
    gate: unpackVectors(bankGate).gate,
    threshold: thresholdFor(goodScores, defaultFalseAlarms),
  };
  for (const [name, section] of Object.entries(sections))
    if (wanted.length === 0 || wanted.includes(name)) await section(study);
});
