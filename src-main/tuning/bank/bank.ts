import { join } from 'node:path';
import { characterFromCard, type Character } from '../../characters/character';
import { parseCard } from '../../characters/library';
import { findLore } from '../../characters/lore-search';
import { readConflictFile } from '../../conflicts/files/read';
import type { UnplacedQuery } from '../../conflicts/query-id';
import { digest } from '../../store/digest';
import { listFolder } from '../../store/files';
import { readInput, readJsonInput } from '../../store/input-files';
import { packageRoot } from '../../store/locations';

export interface LabelledCharacter {
  character: Character;
  queries: UnplacedQuery[];
}

const cardSuffix = '.card.json';

/** Reads every `NAME.card.json` of a folder with its `NAME.queries.json`. */
export async function readLabelledCharacters(folder: string): Promise<LabelledCharacter[]> {
  const names = (await listFolder(folder, cardSuffix)).map((name) => name.slice(0, -cardSuffix.length));
  return Promise.all(
    names.map(async (name) => {
      const card = parseCard(await readJsonInput(join(folder, name + cardSuffix)), name);
      const character = characterFromCard(name, card);
      const path = join(folder, `${name}.queries.json`);
      const { queries } = readConflictFile(path, await readInput(path), character.name);
      return { character, queries };
    }),
  );
}

const draw = (key: unknown, choices: number): number => parseInt(digest(key, 8), 16) % choices;

/**
 * In play, most messages come after some unrelated turn, which may have been a rejection. So about half of the
 * queries get another query as their turn before. Queries on one lore entry get the same, and still share tokens.
 */
export function withEarlierTurns({ character, queries }: LabelledCharacter): LabelledCharacter {
  const openers = queries.filter(({ before }) => !before);
  return {
    character,
    queries: queries.map((query) => {
      const group = [character.id, findLore(character, query.question)?.content ?? draw(query.id, 4)];
      const earlier = openers[draw(group, openers.length * 2)];
      if (query.before || !earlier || earlier === query) return query;
      return { ...query, before: { message: earlier.question, reply: earlier.response } };
    }),
  };
}

/** Each genre was written separately, so holding one out also holds out a way of writing. */
export function genreOf({ character }: LabelledCharacter): string {
  return character.id.split('-')[0] ?? '';
}

/** The bank, with the genres taking turns, so that any first few characters are varied. */
export async function readBank(): Promise<LabelledCharacter[]> {
  const all = await readLabelledCharacters(join(packageRoot, 'resources', 'bank'));

  const placeInGenre = (one: LabelledCharacter): number =>
    all.filter((other) => genreOf(other) === genreOf(one)).indexOf(one);
  return all.toSorted((a, b) => placeInGenre(a) - placeInGenre(b)).map(withEarlierTurns);
}
