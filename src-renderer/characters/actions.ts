import { call, readFile } from '../api';
import { select } from '../selection';
import { notify, notifyFailure } from '../ui/notices';

/** One bad file is reported, and the rest import. */
export async function importCards(files: File[]): Promise<void> {
  let character: string | undefined;
  for (const file of files) {
    try {
      character = (await call('characters.import', { file: await readFile(file) })).id;
    } catch (error) {
      notifyFailure(error);
    }
  }
  await select({ character });
}

export async function importQueries(character: string, files: File[]): Promise<void> {
  for (const file of files) {
    try {
      const { added, updated } = await call('queries.import', { character, file: await readFile(file) });
      notify(`${file.name}: ${added} queries added${updated > 0 ? `, ${updated} updated` : ''}.`);
    } catch (error) {
      notifyFailure(error);
    }
  }
  await select({});
}
