import type { CallInput, CallOutput } from '../../src-main/contract/calls';
import { toFailure } from '../../src-main/contract/errors';
import { inBatches } from '../../src-main/contract/files';
import { call } from '../api';
import { download, readFile } from '../files';
import { save } from '../saving';
import { select } from '../selection';
import { notify } from '../ui/notices';

export const cardFiles = '.json,.png,.charx,.byaf,.yaml,.yml,.csv,.tsv,.txt,.md';
const mostFailuresShown = 5;

/** One bad file is reported, and the rest import. With `into`, that character takes the files' lore. */
export function importCards(files: File[], into?: string): void {
  if (files.length > 20) notify(`Importing ${files.length.toLocaleString()} files…`);
  save(async () => {
    const rows: CallOutput<'characters.import'> = [];
    const fail = (file: File, error: unknown): void =>
      void rows.push({ file: file.name, error: toFailure(error).message });
    for await (const batch of inBatches(files, readFile, fail)) {
      for (const row of await call('characters.import', { files: batch, into })) rows.push(row);
    }
    const failures = rows.flatMap((row) => ('error' in row ? row : []));
    const imported = rows.flatMap((row) => ('id' in row ? row : []));
    for (const { error } of failures.slice(0, mostFailuresShown)) notify(error, { failed: true });
    const more = failures.slice(mostFailuresShown).map(({ file }) => file);
    if (more.length > 0) notify(`These could not be imported either: ${more.join(', ')}.`, { failed: true });
    if (imported.length > 1 && !into) notify(`Imported ${imported.length.toLocaleString()} characters.`);
    if (imported[0]) void select({ character: imported[0].id, tab: 'Character' });
  });
}

export function createCharacter(): void {
  save(
    async () =>
      void select({ character: (await call('characters.create', { name: 'New character' })).id, tab: 'Character' }),
  );
}

export function duplicateCharacter(character: string): void {
  save(
    async () => void select({ character: (await call('characters.duplicate', { character })).id, tab: 'Character' }),
  );
}

export function restoreCharacter(character: string): void {
  save(async () => void select({ character: (await call('characters.restore', { character })).id }));
}

export function deleteCharacter(character: string): void {
  save(async () => {
    const { id, name } = await call('characters.delete', { character });
    notify(`Deleted ${name}.`, { undo: () => restoreCharacter(id) });
    void select({});
  });
}

export function exportCharacter(character: string, format: CallInput<'characters.export'>['format']): void {
  save(async () => download(await call('characters.export', { character, format })));
}

export function setPortrait(character: string, file: File): void {
  save(async () => {
    await call('characters.setPortrait', { character, file: await readFile(file) });
    void select({});
  });
}
