import { join } from 'node:path';
import { z } from 'zod';
import type { Character } from '../../characters/character';
import { eras, type Era } from '../../contract/writing';
import { digest } from '../../store/digest';
import { readJsonInput } from '../../store/input-files';
import { packageRoot } from '../../store/locations';
import type { Task } from '../../writing/task';
import type { Writer } from '../../writing/writer';

const things = z.array(z.object({ thing: z.string(), statement: z.string() }));
const seedsSchema = z.object({
  otherWorlds: z.object({ industrial: things, modern: things, future: things, elsewhere: things }),
  talk: z.array(z.object({ question: z.string(), response: z.string() })),
});
export type Seeds = z.infer<typeof seedsSchema>;
export type Foreign = z.infer<typeof things>[number];

export async function readSeeds(): Promise<Seeds> {
  return seedsSchema.parse(await readJsonInput(join(packageRoot, 'resources', 'writing', 'seeds.json')));
}

const periods = ['fantasy', 'historical', 'present day', 'science fiction'] as const;
const placeInTime: Task<{ Character: string }, { setting: (typeof periods)[number] }> = {
  instruction: 'What kind of setting does the character live in?',
  examples: [
    [{ Character: 'Dana teaches yoga in Leeds and shares a flat with two cats.' }, { setting: 'present day' }],
    [{ Character: 'Orla forges enchanted blades for the elf queen.' }, { setting: 'fantasy' }],
    [{ Character: 'Kix repairs the shields of a mining freighter.' }, { setting: 'science fiction' }],
    [{ Character: 'A cheerful helper who answers questions and explains things.' }, { setting: 'present day' }],
    [{ Character: "Bruno is a pikeman in the Duke of Milan's army." }, { setting: 'historical' }],
  ],
  output: z.object({ setting: z.enum(periods) }),
  maxTokens: 16,
};

/** Words that show a card to be at least this late, whatever the model thinks. */
const signs: [Era, RegExp][] = [
  [
    'future',
    /\b(?:starships?|spaceships?|space station|orbit\w*|android|robots?|cyber\w+|galax\w+|galactic|hologra\w+|2[1-9]\d\d)\b/i,
  ],
  [
    'modern',
    /\b(?:(?:smart|cell)?phones?|internet|online|computers?|laptops?|videos?|television|TV|AI|apps?|high school|modern|programm\w+|19[5-9]\ds?|20\d\ds?)\b/i,
  ],
  [
    'industrial',
    /\b(?:rail(?:way|road)s?|locomotives?|steam\w*|telegra\w+|telephones?|radio|electric\w*|airships?|factor(?:y|ies)|cars?|photograph\w*|victorian|nineteenth|1[89]\d\ds?)\b/i,
  ],
];

/** Errs on the late side: that costs some variety, where an early guess would have a barista refuse phones. */
export async function findEra(writer: Writer, { name, description, profile, lore }: Character): Promise<Era> {
  const card = [profile, ...lore.map(({ content }) => content)].join(' ');
  const shown = signs.find(([, sign]) => sign.test(card))?.[0] ?? 'old';
  const { setting } = (await writer.ask(placeInTime, { Character: `${name}. ${description.slice(0, 900)}` })) ?? {};
  const judged =
    setting === 'fantasy' || setting === 'historical' ? 'old' : setting === 'present day' ? 'modern' : 'future';
  return eras[Math.max(eras.indexOf(shown), eras.indexOf(judged))]!;
}

/** What a character of this era cannot know: things of later eras, and of invented worlds, by turns. */
export function foreignTo(
  era: Era,
  name: string,
  { otherWorlds: { industrial, modern, future, elsewhere } }: Seeds,
): Foreign[] {
  const lists = {
    old: [modern, industrial, elsewhere, future],
    industrial: [modern, elsewhere, future],
    modern: [elsewhere, future],
    future: [elsewhere],
  }[era];
  // Each character starts elsewhere in the lists, so that a cast does not share its conflicts.
  const start = parseInt(digest(name, 4), 16);
  return [...modern.keys()].flatMap((n) =>
    lists.flatMap((list) => (n < list.length ? list[(start + n) % list.length]! : [])),
  );
}
