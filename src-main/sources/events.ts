import { z } from 'zod';
import { speaksEnglish, type Character } from '../characters/character';
import { mentions } from '../characters/names';
import { passagesOf, sentencesOf, type Piece } from '../characters/sentences';
import { newTerms, terms, words } from '../characters/words';
import type { CardEntry, StoryEvent } from '../contract/cards';
import type { Source } from '../store/source-shelf';
import { Drop, required } from '../writing/drop';
import { judgeSupport } from '../writing/judging';
import { textTask, type Task } from '../writing/task';
import type { Writer } from '../writing/writer';
import { countOf, tellPassages, type Telling } from './presence';

/** About as much as a small model can sum up without mixing its people. */
const passageSize = 900;

const summarise: Task<{ Passage: string }, { event: string; present: string[] }> = {
  instruction:
    'Tell the main thing that happens in the passage, in one short sentence in the past tense, with names and no pronouns. Then list the people who are there.',
  examples: [
    [
      {
        Passage:
          'Rain had swollen the ford. "Old Garth would never cross here," said Edda. But Bruno only laughed and whipped the mule on, and in midstream the cart went over, and all the flour with it.',
      },
      { event: 'Bruno overturned the flour cart in the ford.', present: ['Edda', 'Bruno'] },
    ],
    [
      {
        Passage:
          'It was long past midnight when the abbot came down. He looked at Tam for some time. "Take it," he said at last, pressing the iron key into his hand, "and tell the queen nothing." The candle had burned low.',
      },
      { event: 'The abbot gave Tam an iron key after midnight.', present: ['the abbot', 'Tam'] },
    ],
  ],
  output: z.object({ event: z.string(), present: z.array(z.string()).max(4) }),
  maxTokens: 96,
};

const toPast = textTask<{ Text: string }>('Put the text into the past tense. Change nothing else.', [
  [{ Text: 'Edda hides the keys and runs to the mill.' }, 'Edda hid the keys and ran to the mill.'],
  [{ Text: 'The guards are asleep, and Tam has a knife.' }, 'The guards were asleep, and Tam had a knife.'],
]);
const presentTense =
  /\b(?:is|are|has|have)\b|\p{Lu}\p{Ll}+ (?!was\b|his\b|as\b)\p{Ll}+s\b|^(?!.*(?:ed|was|were|had)\b)/u;

export interface Passage extends Piece, Telling {}

/** Any first few of the result are spread over the whole list. */
function spread<Item>(items: Item[]): Item[] {
  const turn = (index: number): number => ((index - items.length / 2) * 0.618034 + items.length) % 1;
  return [...items.entries()].sort(([a], [b]) => turn(a) - turn(b)).map(([, item]) => item);
}

/** A title page or a table of contents has many lines and few sentences. */
const isProse = ({ text }: Piece): boolean =>
  (text.match(/[.!?。！？]\W*$/gm)?.length ?? 0) * 2 >= text.split('\n').length;

/** A source's passages, the most useful first: those that the character clearly saw and clearly missed, two to one. */
export function planPassages({ text }: Source, character: Character): Passage[] {
  // Notes hold an event in every line or two, where a novel takes a page.
  const pieces = passagesOf(text, Math.min(passageSize, Math.max(100, text.length / 60)));
  const tellings = tellPassages(text, pieces, character);
  const all = pieces.map((piece, n) => ({ ...piece, ...tellings[n]! }));
  const passages = all.some(isProse) ? all.filter(isProse) : all;
  const [seen, missed, unclear] = [true, false, undefined].map((witnessed) =>
    spread(passages.filter((passage) => passage.witnessed === witnessed)),
  ) as [Passage[], Passage[], Passage[]];
  const byTurns = [...passages.keys()].flatMap((n) =>
    [seen[2 * n], seen[2 * n + 1], missed[n]].filter((passage) => passage !== undefined),
  );
  return [...byTurns, ...unclear];
}

const wordCounts = new WeakMap<Source, Map<string, number>>();

/** The event's words that are rarest in the source, and so least likely to bring it up by chance. */
function keysFor(summary: string, passage: Passage, source: Source): string[] {
  const inPassage = new Set(words(passage.text));
  const telling = [...new Set(words(summary))].filter((word) => inPassage.has(word) && terms(word).size > 0);
  if (!wordCounts.has(source)) wordCounts.set(source, countOf(words(source.text)));
  const counts = wordCounts.get(source)!;
  return telling.sort((a, b) => counts.get(a)! - counts.get(b)!).slice(0, 2);
}

/** Sums a passage up as a lore entry, or throws a `Drop`. */
export async function drawEvent(
  writer: Writer,
  character: Character,
  source: Source,
  passage: Passage,
): Promise<CardEntry> {
  const answer = required(await writer.ask(summarise, { Passage: passage.told }), passage.text.slice(0, 80));
  const first = sentencesOf(answer.event)[0]?.text ?? '';
  const summary =
    presentTense.test(first) && speaksEnglish(character)
      ? required(await writer.ask(toPast, { Text: first }), first).text
      : first;
  const present = [...new Set(answer.present)].filter(
    (person) => terms(person).size > 0 && newTerms(person, passage.told).length === 0,
  );
  if (terms(summary).size < 3 || /\{\{|@@|^(?:He|She|They|It)\b|\bthe (?:narrator|story|passage)\b/i.test(summary))
    throw new Drop('format', summary);
  const takesPart = mentions(character, summary);
  const witnessed = passage.witnessed ?? (present.some((person) => mentions(character, person)) || undefined);
  if (newTerms(first, passage.told).length > terms(first).size * 0.4 || (takesPart && witnessed === false)) {
    throw new Drop('unsupported', summary);
  }
  await judgeSupport(writer, passage.told, summary);

  const event: StoryEvent = {
    place: { source: source.id, start: passage.start, end: passage.end },
    title: source.title,
    present,
  };
  const whereabouts = witnessed
    ? `${character.name} was there.`
    : `${character.name} was not there, and only heard of it.`;
  return {
    keys: keysFor(summary, passage, source),
    content: takesPart || witnessed === undefined ? summary : `${summary} ${whereabouts}`,
    enabled: true,
    insertion_order: 100,
    extensions: { vectorized: true, offbook_event: event },
  };
}
