import { parse } from 'node:path';
import type { CallOutput, ParsedInput } from '../contract/calls';
import type { Card, Lorebook } from '../contract/cards';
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
async function readBundles(file: UploadedFile): Promise<CardBundle[]> {
  const content = await readCharacterFile(file.name, bytesOf(file));
  if ('characters' in content) return content.characters;
  const name = content.lorebook.name?.trim() || parse(file.name).name;
  return [{ card: withLore(blankCard(name), content.lorebook), assets: new Map() }];
}

async function importFile(
  workspace: Workspace,
  file: UploadedFile,
  { replace, into }: { replace?: string; into?: string },
): Promise<Rows> {
  const bundles = await readBundles(file);
  const target = replace ?? into;
  if (target === undefined) {
    const ids = await workspace.addCards(bundles);
    return bundles.map(({ card }, n) => ({ file: file.name, id: ids[n]!, name: card.data.name.trim() }));
  }
  const [bundle] = bundles;
  if (!bundle || bundles.length > 1) {
    throw new OffbookError('input', `${file.name} holds ${bundles.length} characters. Give a file with one.`);
  }
  const { id, card } = await openCard(workspace, target);
  const book = bundle.card.data.character_book;
  if (replace) await workspace.replaceCard(id, () => bundle);
  else if (book?.entries?.length) await workspace.changeCard(id, (current) => withLore(current, book));
  else throw new OffbookError('input', `${file.name} has no lore. Give a lorebook, or a card with one.`);
  return [{ file: file.name, id, name: (replace ? bundle.card : card).data.name.trim() }];
}

/** A file that fails is reported, and the rest import. */
export async function importCharacters(
  workspace: Workspace,
  { files, ...target }: ParsedInput<'characters.import'>,
): Promise<Rows> {
  if (target.replace && files.length > 1)
    throw new OffbookError('input', 'One card replaces a character. Give one file.');
  const rows = await Promise.all(
    files.map((file) =>
      importFile(workspace, file, target).catch((error: unknown) => [
        { file: file.name, error: toFailure(error).message },
      ]),
    ),
  );
  return rows.flat();
}
