import type { Card } from '../../contract/cards';
import { OffbookError } from '../../contract/errors';
import { cardField, cardFromFields, completeCard, isFlatCard } from './flat-card';
import { withListedEntries } from './lorebook';
import { mendCard } from './mend';
import { isRecord, respell, type Fields } from './records';

/** A V1, V2, V3 or text-generation-webui card, or nothing. */
function findCard(json: unknown, file: string): Card | undefined {
  if (!isRecord(json)) return undefined;
  const card = respell(json, ['spec', 'spec_version', 'data']);
  const { spec, spec_version, data, ...flat } = card;
  const isNamed = typeof spec === 'string' && /^\s*chara_card/i.test(spec);
  if (isRecord(data) && Object.keys(data).length > 0 && (isNamed || isFlatCard(data))) {
    const book = 'character_book' in data && { character_book: withListedEntries(data.character_book) };
    const label = !isNamed && { spec: 'chara_card_v2', spec_version: spec_version ?? '2.0' };
    return mendCard({ ...card, ...label, data: { ...data, ...book } }, file);
  }
  if (isNamed && Object.keys(flat).some(cardField)) return cardFromFields(Object.entries(flat), file);
  return isFlatCard(json) ? cardFromFields(Object.entries(json), file) : undefined;
}

/** RoleRef's `{name: profile}`. A file of settings has that shape too, but neither names nor prose. */
function findProfiles(fields: Fields, file: string): Card[] | undefined {
  const profiles = Object.entries(fields).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const isProfile = ([name, text]: [string, string]): boolean => {
    const words = text.trim().split(/\s+|(?=\p{Script=Han})/u, 4).length;
    return words >= (/^[a-z_$][\w.-]*$/.test(name) ? 4 : 2);
  };
  if (profiles.length < Object.keys(fields).length || !profiles.some(isProfile)) return undefined;
  if (profiles.some(([key]) => cardField(key) === 'name' || cardField(key) === 'description')) return undefined;
  return profiles.map(([name, description]) => completeCard({ name: name.trim(), description }, file));
}

export function conflictSetRefusal(file: string): OffbookError {
  return new OffbookError('input', `${file} is a conflict set, not a character. Import it as a character's queries.`);
}

function isConflictSet(json: unknown): boolean {
  const holds = (value: unknown, test: (inner: unknown) => boolean): boolean =>
    isRecord(value) && Object.values(value).some(test);
  const isQueries = (list: unknown): boolean =>
    Array.isArray(list) && isRecord(list[0]) && Object.keys(list[0]).some((key) => /^(question|query)$/i.test(key));
  return isQueries(json) || holds(json, (set) => holds(set, isQueries));
}

/** One card, a list of cards, or RoleRef's profiles. */
export function readCards(json: unknown, file: string): Card[] {
  const cards = (Array.isArray(json) ? json : [json]).map((item) => findCard(item, file));
  if (cards.length > 0 && cards.every((card) => card !== undefined)) return cards;
  const profiles = isRecord(json) && findProfiles(json, file);
  if (profiles) return profiles;
  if (isConflictSet(json)) throw conflictSetRefusal(file);
  const which = cards.some(Boolean) ? `Item ${cards.indexOf(undefined) + 1} of ${file}` : file;
  throw new OffbookError(
    'input',
    `${which} is not a character card or a lorebook. A card needs at least "name", "description" and "first_mes".`,
  );
}

/** For the places where only one card can be. */
export function readCard(json: unknown, file: string): Card {
  const card = findCard(json, file);
  if (card) return card;
  throw new OffbookError('input', `The data in ${file} is not a character card. Export the character again.`);
}
