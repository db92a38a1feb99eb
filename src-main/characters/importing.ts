import { parse } from 'node:path';
import type { CallOutput, ParsedInput } from '../contract/calls';
import { eventOf, type Card, type CardEntry, type Lorebook } from '../contract/cards';
import { OffbookError, toFailure } from '../contract/errors';
import type { UploadedFile } from '../contract/files';
import { fold } from '../contract/lookup';
import { bytesOf } from '../store/input-files';
import type { Workspace } from '../store/workspace';
import { blankCard, type CardBundle } from './formats/bundle';
import { readCharacterFile } from './formats/read';
import { openCard } from './library';

type Rows = CallOutput<'characters.import'>;

/** Entries that the card has already, word for word, are not added again. Its own settings win. */
export function withLore(card: Card, book: Lorebook): Card {
  const own = card.data.character_book;
  const known = new Set(own?.entries?.map(({ content }) => fold(content ?? '')));
  const added = (book.entries ?? []).filter(({ content }) => !known.has(fold(content ?? '')));
  const character_book = { extensions: {}, ...book, ...own, entries: [...(own?.entries ?? []), ...added] };
  return { ...card, data: { ...card.data, character_book } };
}

/** A lorebook by itself becomes a character who knows it, so that it can be read, edited and exported. */
function readBundles(file: UploadedFile): CardBundle[] {
  const content = readCharacterFile(file.name, bytesOf(file));
  if ('characters' in content) return content.characters;
  const name = content.lorebook.name?.trim() || parse(file.name).name;
  return [{ card: withLore(blankCard(name), content.lorebook), assets: new Map() }];
}

/** Events took a long time to draw, and a card that was edited elsewhere knows nothing of them. */
function keepingEvents(bundle: CardBundle, old: Card): CardBundle {
  const eventsOf = ({ data }: Card): CardEntry[] => data.character_book?.entries?.filter(eventOf) ?? [];
  const entries = eventsOf(bundle.card).length > 0 ? [] : eventsOf(old);
  return entries.length > 0 ? { ...bundle, card: withLore(bundle.card, { entries }) } : bundle;
}

async function importOnto(
  workspace: Workspace,
  reference: string,
  file: UploadedFile,
  replace: boolean,
): Promise<Rows[number]> {
  const [bundle, ...others] = readBundles(file);
  if (!bundle || others.length > 0)
    throw new OffbookError('input', `${file.name} holds several characters. Give a file with one.`);
  const { id, card } = await openCard(workspace, reference);
  const book = bundle.card.data.character_book;
  if (replace) await workspace.replaceCard(id, (old) => keepingEvents(bundle, old));
  else if (book?.entries?.length) await workspace.changeCard(id, (current) => withLore(current, book));
  else throw new OffbookError('input', `${file.name} has no lore. Give a lorebook, or a card with one.`);
  return { file: file.name, id, name: (replace ? bundle.card : card).data.name.trim() };
}

/** A file that fails is reported, and the rest import. */
export async function importCharacters(
  workspace: Workspace,
  { files, replace, into }: ParsedInput<'characters.import'>,
): Promise<Rows> {
  if (replace && files.length > 1) throw new OffbookError('input', 'One card replaces a character. Give one file.');
  const target = replace ?? into;
  const rows: Rows = [];
  const fail = (file: string, error: unknown): void => void rows.push({ file, error: toFailure(error).message });
  const found: (CardBundle & { file: string })[] = [];
  for (const file of files) {
    try {
      if (target !== undefined) rows.push(await importOnto(workspace, target, file, replace !== undefined));
      else for (const bundle of readBundles(file)) found.push({ ...bundle, file: file.name });
    } catch (error) {
      fail(file.name, error);
    }
  }
  // All under one hold of the lock, which is most of the cost of a small card.
  for (const [n, added] of (await workspace.addCards(found)).entries()) {
    const { file, card } = found[n]!;
    if (added.status === 'fulfilled') rows.push({ file, id: added.value, name: card.data.name.trim() });
    else fail(file, added.reason);
  }
  return rows;
}
