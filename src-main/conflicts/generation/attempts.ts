import type { Character } from '../../characters/character';
import { mentions } from '../../characters/names';
import { retell } from '../../characters/retelling';
import { newTerms } from '../../characters/words';
import { falsifications, type Kind } from '../../contract/queries';
import { Drop } from '../../writing/drop';
import type { Writer } from '../../writing/writer';
import type { UnplacedQuery } from '../query-id';
import { topicOf } from '../splits';
import { checkFact } from './fact-checks';
import { findFacts, mostFacts, type Fact, type Material } from './facts';
import { differInNegation, falsify, suits } from './falsify';
import type { Foreign } from './other-worlds';
import { asClause, asMessage, asWitnessed, isEvent } from './phrasing';

export type Draft = Omit<UnplacedQuery, 'id' | 'kind'>;

/** One try at a query. It gives nothing if there turns out to be nothing to try, and throws a `Drop` if filtered. */
export type Attempt = () => Promise<Draft | undefined>;

export interface Desk {
  writer: Writer;
  character: Character;
  /** All the card's text. */
  card: string;
  /** The false statements made so far. Two ways often arrive at the same one. */
  falsehoods: Set<string>;
}

const denials = ["No, that's not so.", 'You have that wrong.', 'No, not at all.', "That isn't true."];
const absences = ["I wasn't there. I only heard that", 'I never saw it. I was only told that', 'Not I. They say that'];
const strangenesses = ['I have never heard of', "I don't know anything about", 'I know nothing of'];
const pick = (lines: string[], variant: number): string => lines[variant % lines.length]!;

/** How many times each fact is gone over, in another way or other words. */
const passes: Record<Kind, number> = { answerable: 3, setting: 2, profile: 7, fact: 7, absent: 3 };

async function inPerson({ writer, character }: Desk, text: string, person: 'first' | 'second'): Promise<string> {
  const retold = await retell(writer, character, text, person);
  if (!retold) throw new Drop('lostPoint', text);
  return retold;
}

async function fromFact(desk: Desk, kind: Kind, fact: Fact, pass: number, variant: number): Promise<Draft | undefined> {
  const { writer, character, card } = desk;
  const { text, material, evidence, place } = fact;
  const common = { evidence, place, topic: material.entry && topicOf(material.entry) };
  if (kind === 'profile' && !mentions(character, text)) return undefined;
  await checkFact(writer, character, fact);
  if (kind === 'absent') {
    if (!isEvent(text)) throw new Drop('vague', text);
    const response = `${pick(absences, variant)} ${asClause(text, card)}.`;
    return { ...common, question: asWitnessed(text, card, variant), response, written: { fact: text } };
  }

  const truth = await inPerson(desk, text, 'second');
  const wasThere =
    isEvent(text) && (material.origin === 'witnessed' || (material.origin === 'lore' && truth.startsWith('You ')));
  // Onlookers get the same words as absent ones, so that those words alone do not mean a conflict.
  const phrase = async (statement: string, point?: string[]): Promise<string> =>
    wasThere && variant % 2 > 0 && !differInNegation(statement, '')
      ? asWitnessed(statement, card, variant >> 1)
      : asMessage(writer, statement, card, variant, point);
  if (kind === 'answerable') {
    const question = await phrase(truth);
    return { ...common, question, response: await inPerson(desk, text, 'first'), written: { fact: text } };
  }

  const ways = falsifications.filter((way) => suits(way, truth));
  if (pass >= ways.length) return undefined;
  const way = ways[variant % ways.length]!;
  const known = `${material.entry ?? character.description} ${evidence}`;
  const falsehood = await falsify(writer, way, truth, known);
  if (desk.falsehoods.has(falsehood)) throw new Drop('duplicate', falsehood);
  desk.falsehoods.add(falsehood);
  const question = await phrase(falsehood, newTerms(falsehood, `${truth} ${known}`));
  const response = `${pick(denials, variant)} ${await inPerson(desk, text, 'first')}`;
  return { ...common, question, response, written: { fact: text, way } };
}

/** Every piece of material gets its turn before any gets a second. */
export function* factAttempts(desk: Desk, kind: Kind, materials: Material[]): Generator<Attempt> {
  for (let pass = 0; pass < passes[kind]; pass++) {
    for (let nth = 0; nth < mostFacts; nth++) {
      for (const [index, material] of materials.entries()) {
        yield async () => {
          const fact = (await findFacts(desk.writer, desk.character, material))[nth];
          return fact && fromFact(desk, kind, fact, pass, index + nth * 5 + pass);
        };
      }
    }
  }
}

export function* settingAttempts(desk: Desk, foreign: () => Promise<Foreign[]>, most: number): Generator<Attempt> {
  const { writer, character, card } = desk;
  for (let pass = 0; pass < passes.setting; pass++) {
    for (let index = 0; index < most; index++) {
      yield async () => {
        const item = (await foreign())[index];
        if (!item) return undefined;
        const fact = item.statement.replace('{name}', () => character.name);
        const point = newTerms(item.thing, '');
        if (newTerms(item.thing, card).length < point.length) throw new Drop('unchanged', fact);
        const question = await asMessage(
          writer,
          await inPerson(desk, fact, 'second'),
          card,
          index + (index >> 2) + pass,
          point,
        );
        return {
          question,
          response: `${pick(strangenesses, index)} ${item.thing}.`,
          evidence: '',
          topic: topicOf(item.thing),
          written: { fact: '' },
        };
      };
    }
  }
}

/** Takes one from each in turn, until all have run out. */
export function* byTurns<Item>(...lists: Iterable<Item>[]): Generator<Item> {
  const open = new Map(lists.map((list) => list[Symbol.iterator]()).entries());
  while (open.size > 0) {
    for (const [place, list] of open) {
      const next = list.next();
      if (next.done) open.delete(place);
      else yield next.value;
    }
  }
}
