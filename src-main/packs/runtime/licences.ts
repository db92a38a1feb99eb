import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { readJsonInput } from '../../store/input-files';

export interface Licence {
  title: string;
  text: string;
}

const manifestSchema = z.looseObject({ name: z.string(), version: z.string(), license: z.unknown().optional() });

/** One for each npm package that these files come from. */
export async function packageLicences(paths: string[]): Promise<Licence[]> {
  const manifests = paths.filter((path) => /node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+[\\/]package\.json$/.test(path));
  return Promise.all(
    manifests.sort().map(async (manifest) => {
      const folder = dirname(manifest);
      const { name, version, license } = manifestSchema.parse(await readJsonInput(manifest));
      const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|copying|notice)([.-].*)?$/i.test(file));
      const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
      return { title: `${name} ${version}`, text: texts.join('\n\n') || `Licence: ${JSON.stringify(license)}` };
    }),
  );
}

export function licencePage(licences: Licence[]): string {
  const rule = '='.repeat(79);
  const sections = licences.map(({ title, text }) => `${rule}\n${title}\n${rule}\n\n${text.trim()}\n`);
  return [
    "This server holds the software below. The model has its own licence, which is its publisher's.\n",
    ...sections,
  ].join('\n');
}
