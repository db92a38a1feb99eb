import type { Character } from '../characters/character';
import type { Excerpt } from '../contract/character-calls';
import type { Query } from '../contract/queries';
import { excerptAt, excerptOf } from '../sources/excerpt';
import type { SourceShelf } from '../store/source-shelf';

/** A query's evidence in its place. Nothing if it is not there, as when the card has changed since. */
export async function findEvidence(
  character: Character,
  sources: SourceShelf,
  { evidence, place }: Query,
): Promise<Excerpt | null> {
  if (!evidence) return null;
  const placed = place && (await excerptAt(sources, place));
  if (placed?.text === evidence) return placed;
  const search = (title: string, text: string): Excerpt[] => {
    const start = text.indexOf(evidence);
    return start < 0 ? [] : [excerptOf(title, text, start, start + evidence.length)];
  };
  const [inCard] = [
    ...search('Description', character.description),
    ...[...character.standingLore, ...character.lore].flatMap(({ content }) => search('Lore', content)),
    ...search('Profile', character.profile),
  ];
  if (inCard) return inCard;
  for (const id of await sources.ids()) {
    const source = await sources.find(id);
    const [found] = source ? search(source.title, source.text) : [];
    if (found) return found;
  }
  return null;
}
