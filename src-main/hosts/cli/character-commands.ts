import type { CallOutput } from '../../contract/calls';
import { OffbookError, toFailure } from '../../contract/errors';
import { inBatches } from '../../contract/files';
import { groupBy } from '../../contract/group-by';
import { upload } from '../../store/input-files';
import { printable } from './printable';
import { formatOf, saveFile } from './saving';
import type { Session } from './session';

export async function importCharacters(
  { call, print }: Session,
  [paths]: [string[]],
  { replace, into }: { replace?: string; into?: string },
): Promise<void> {
  if (replace && paths.length > 1) throw new OffbookError('input', '--replace takes one card. Name only one file.');
  const rows: CallOutput<'characters.import'> = [];
  const fail = (file: string, error: unknown): void => void rows.push({ file, error: toFailure(error).message });
  for await (const files of inBatches(paths, upload, fail)) {
    for (const row of await call('characters.import', { files, replace, into })) rows.push(row);
  }
  const places = new Map(paths.map((path, place) => [path, place]));
  rows.sort((a, b) => places.get(a.file)! - places.get(b.file)!);

  const imported = new Set(rows.flatMap((row) => ('name' in row ? row.name : [])));
  const namesakes = groupBy(await call('characters.list', {}), ({ name }) => name).filter(
    ([first, second]) => second && imported.has(first!.name),
  );
  for (const [first] of namesakes) {
    console.error(
      printable(`Several characters are now called ${first!.name}. To update one instead, import with --replace.`),
    );
  }
  for (const row of rows) {
    if (!('error' in row)) continue;
    console.error(printable(row.error));
    process.exitCode = 1;
  }
  print(rows, rows.map((row) => `${row.file}: ${'id' in row ? `${row.name} (${row.id})` : 'not imported'}`).join('\n'));
}

export async function exportCharacter(
  session: Session,
  [character]: [string],
  { to, spec }: { to: string; spec?: 'v2' | 'v3' },
): Promise<void> {
  const type = formatOf(to, ['json', 'png', 'charx'] as const);
  const format = spec && type !== 'charx' ? (`${spec}.${type}` as const) : type;
  await saveFile(session, to, await session.call('characters.export', { character, format }));
}

export async function listCharacters(
  { call, print }: Session,
  _: [],
  { deleted }: { deleted?: boolean },
): Promise<void> {
  const characters = (await call(deleted ? 'characters.deleted' : 'characters.list', {})).map(({ id, name }) => ({
    id,
    name,
  }));
  const none = deleted ? 'Nothing has been deleted.' : 'No characters yet. Add one with "offbook character import".';
  print(characters, characters.map(({ id, name }) => `${id}  ${name}`).join('\n') || none);
}

export async function createCharacter({ call, print }: Session, [name]: [string]): Promise<void> {
  const made = await call('characters.create', { name });
  print(made, `Made ${made.name} (${made.id}). Fill it in in the studio.`);
}

export async function duplicateCharacter({ call, print }: Session, [character]: [string]): Promise<void> {
  const copy = await call('characters.duplicate', { character });
  print(copy, `Made ${copy.name} (${copy.id}).`);
}

export async function deleteCharacter({ call, print }: Session, [character]: [string]): Promise<void> {
  const gone = await call('characters.delete', { character });
  print(gone, `Deleted ${gone.name}. To undo that, run "offbook character restore ${gone.id}".`);
}

export async function restoreCharacter({ call, print }: Session, [character]: [string]): Promise<void> {
  const back = await call('characters.restore', { character });
  print(back, `Restored ${back.name} (${back.id}).`);
}

export async function showPrompt(
  { call, print }: Session,
  [character]: [string],
  { model, message }: { model?: string; message: string },
): Promise<void> {
  const prompt = await call('characters.prompt', { character, model, message });
  print(prompt, prompt.text + (prompt.tokens ? `\n\n${prompt.tokens.used} of ${prompt.tokens.limit} tokens` : ''));
}
