import { dirname, join } from 'node:path/posix';
import { z } from 'zod';
import { OffbookError } from '../../contract/errors';
import { checkShape, parseJson } from '../../store/input-files';
import { defaultAddress, embedded } from './assets';
import type { CardBundle } from './bundle';
import { completeCard } from './flat-card';
import { imageType } from './images';
import { splitList, type Fields } from './records';

const text = z.string().nullish();
const messages = z.array(z.object({ text })).nullish();

const manifestSchema = z.looseObject({
  characters: z.tuple([z.string()]),
  scenarios: z.array(z.string()).max(1000).default([]),
  author: z.looseObject({ name: text }).nullish(),
});
const characterSchema = z.looseObject({
  name: text,
  displayName: text,
  persona: text,
  loreItems: z.array(z.object({ key: z.string(), value: z.string() })).default([]),
  images: z.array(z.object({ path: z.string(), label: text })).default([]),
});
const scenarioSchema = z
  .looseObject({
    narrative: text,
    formattingInstructions: text,
    firstMessages: messages,
    exampleMessages: messages,
    backgroundImage: text,
  })
  // The chat log is the player's own, and would go out with every export of the card.
  .transform((scenario) => {
    delete scenario.messages;
    return scenario;
  });
type Scenario = z.infer<typeof scenarioSchema>;

/** Backyard writes {character} and {user}, and starts a turn with "#". */
function withCardMacros(prose: string | null | undefined): string {
  return (prose ?? '')
    .replace(/(?<!\{)\{(character|user)\}(?!\})/gi, (_, who: string) => (/user/i.test(who) ? '{{user}}' : '{{char}}'))
    .replace(/^#(?=\{\{(?:char|user)\}\}:)/gm, '');
}

function sceneFields(scenarios: Scenario[]): Fields {
  const spoken = (list: Scenario['firstMessages']): string[] =>
    (list ?? []).map((message) => withCardMacros(message.text)).filter(Boolean);
  const [first] = scenarios;
  const [greeting = '', ...others] = new Set(scenarios.flatMap(({ firstMessages }) => spoken(firstMessages)));
  const turns = spoken(first?.exampleMessages).map((turn) => (/^\{\{\w+\}\}:/.test(turn) ? turn : `{{char}}: ${turn}`));
  return {
    scenario: withCardMacros(first?.narrative),
    system_prompt: withCardMacros(first?.formattingInstructions),
    first_mes: greeting,
    alternate_greetings: others,
    mes_example: turns.length > 0 ? ['<START>', ...turns].join('\n') : '',
  };
}

/** Backyard AI's archive. A card has one scenario, so the others are kept whole in `extensions.backyard`. */
export function readByaf(files: Map<string, Uint8Array>, file: string): CardBundle {
  const read = <Data>(path: string, schema: z.ZodType<Data>): Data => {
    const bytes = files.get(path);
    if (!bytes) throw new OffbookError('input', `${file} lacks its ${JSON.stringify(path)}. Export it again.`);
    const name = `${JSON.stringify(path)} in ${file}`;
    return checkShape(schema, parseJson(bytes, name), name, 'part of a Backyard archive');
  };
  const manifest = read('manifest.json', manifestSchema);
  const [characterPath] = manifest.characters;
  const { name, displayName, persona, loreItems, images, ...character } = read(characterPath, characterSchema);
  const scenarios = [...new Set(manifest.scenarios)].map((path) => read(path, scenarioSchema));

  const pictures = [
    ...images.map(({ path, label }) => ({ type: 'icon', label, path: join(dirname(characterPath), path) })),
    ...scenarios.map(({ backgroundImage }) => ({ type: 'background', label: '', path: backgroundImage ?? '' })),
  ].flatMap(({ type, label, path }, index) => {
    const bytes = files.get(path);
    const ext = bytes && imageType(bytes);
    return ext ? [{ type, label, bytes, ext, path: `assets/${type}/images/${index}.${ext}` }] : [];
  });
  const portrait = pictures.find(({ type }) => type === 'icon');
  const assets = pictures.map(({ type, label, ext, path }, index) =>
    path === portrait?.path
      ? { type, uri: defaultAddress, name: 'main', ext }
      : { type, uri: embedded(path), name: label && label !== 'main' ? label : `${type} ${index}`, ext },
  );
  const entries = loreItems.map(({ key, value }, index) => ({
    keys: splitList(withCardMacros(key)),
    content: withCardMacros(value),
    enabled: true,
    insertion_order: index,
    extensions: {},
  }));
  const data = {
    name: displayName || name,
    ...(name && displayName && name !== displayName && { nickname: name }),
    description: withCardMacros(persona),
    ...sceneFields(scenarios),
    creator: manifest.author?.name ?? '',
    ...(entries.length > 0 && { character_book: { entries, extensions: {} } }),
    ...(assets.length > 0 && { assets }),
    extensions: { backyard: { character, scenarios, author: manifest.author ?? null } },
  };
  return {
    card: completeCard(data, file),
    ...(portrait && { portrait: portrait.bytes }),
    assets: new Map(pictures.filter((picture) => picture !== portrait).map(({ path, bytes }) => [path, bytes])),
  };
}
