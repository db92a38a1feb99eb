import { z } from 'zod';
import type { Character } from '../characters/character';
import { mentions } from '../characters/names';
import { passagesOf, sentencesOf, type Piece } from '../characters/sentences';
import { newTerms, terms, words } from '../characters/words';
import type { CardEntry, StoryEvent } from '../contract/cards';
import type { Source } from '../store/source-shelf';
import { Drop, required } from '../writing/drop';
import { judgeSupport } from '../writing/judging';
import type { Task } from '../writing/task';
import type { Writer } from '../writing/writer';
import { findNarrator, presenceByName, withNarratorNamed } from './presence';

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

export interface Passage extends Piece {
  /** The text with its narrator named. */
  told: string;
  /** Unknown where names alone cannot tell. */
  witnessed?: boolean;
}

/** Any first few of the result are spread over the whole list. */
function spread<Item>(items: Item[]): Item[] {
  const turn = (index: number): number => ((index - items.length / 2) * 0.618034 + items.length) % 1;
  return [...items.entries()].sort(([a], [b]) => turn(a) - turn(b)).map(([, item]) => item);
}

/** A source's passages, the most useful first: those that the character clearly saw and clearly missed, by turns. */
export function planPassages({ text }: Source, character: Character): Passage[] {
  const narrator = findNarrator(text, character);
  // A table of contents or a title page has short lines, and no events.
  const pieces = passagesOf(text, passageSize).filter(
    (piece, _, all) => all.length < 4 || piece.text.length / piece.text.split('\n').length > 60,
  );
  const presence = presenceByName(pieces, character, narrator);
  const passages = pieces.map((piece, n) => ({
    ...piece,
    told: withNarratorNamed(piece.text, narrator),
    witnessed: presence[n],
  }));
  const [seen, missed, unclear] = [true, false, undefined].map((witnessed) =>
    spread(passages.filter((passage) => passage.witnessed === witnessed)),
  ) as [Passage[], Passage[], Passage[]];
  const byTurns = [...passages.keys()].flatMap((n) => [seen[n], missed[n]].filter((passage) => passage !== undefined));
  return [...byTurns, ...unclear];
}

/** The longest words of the event that the passage has too, which are the likeliest to single it out. */
function keysFor(summary: string, passage: Passage, character: Character): string[] {
  const telling = words(summary).filter((word) => terms(word).size > 0 && newTerms(word, passage.text).length === 0);
  const name = words(character.name);
  return [...new Set(telling)]
    .filter((word) => !name.includes(word))
    .sort((a, b) => b.length - a.length)
    .slice(0, 2);
}

/** Sums a passage up as a lore entry, or throws a `Drop`. */
export async function drawEvent(
  writer: Writer,
  character: Character,
  source: Source,
  passage: Passage,
): Promise<CardEntry> {
  const answer = required(await writer.ask(summarise, { Passage: passage.told }), passage.text.slice(0, 80));
  const summary = sentencesOf(answer.event)[0]?.text ?? '';
  const present = answer.present.filter(
    (person) => terms(person).size > 0 && newTerms(person, passage.told).length === 0,
  );
  if (terms(summary).size < 3 || /\{\{|@@|^(?:He|She|They|It)\b/.test(summary)) throw new Drop('format', summary);
  const takesPart = mentions(character, summary);
  const witnessed = passage.witnessed ?? present.some((person) => mentions(character, person));
  if (newTerms(summary, passage.told).length > terms(summary).size / 3 || (takesPart && !witnessed)) {
    throw new Drop('unsupported', summary);
  }
  await judgeSupport(writer, passage.told, summary);

  const event: StoryEvent = {
    place: { source: source.id, start: passage.start, end: passage.end },
    title: source.title,
    present,
    witnessed,
  };
  const whereabouts = witnessed
    ? `${character.name} was there.`
    : `${character.name} was not there, and only heard of it.`;
  return {
    keys: keysFor(summary, passage, character),
    content: takesPart ? summary : `${summary} ${whereabouts}`,
    enabled: true,
    insertion_order: 100,
    extensions: { vectorized: true, offbook_event: event },
  };
}
