import { isDeepStrictEqual } from 'node:util';
import { findByIdOrName } from '../contract/lookup';
import { inUse, kinds, type Kind } from '../contract/queries';
import { openModel } from '../models/open-model';
import type { Handlers } from '../services';
import { bytesOf, fileOf } from '../store/input-files';
import { justRemoved } from '../store/workspace';
import { blankCard } from './formats/bundle';
import { writeCharacterFile } from './formats/write';
import { importCharacters } from './importing';
import { openCard, openCharacter, parseCard } from './library';
import { thumbnail } from './portrait';
import { previewPrompt } from './preview';

export const characterHandlers = {
  'characters.list': ({ workspace }) => workspace.listCharacters(),
  'characters.deleted': ({ workspace }) => workspace.listDeleted(),
  'characters.import': ({ workspace }, input) => importCharacters(workspace, input),
  'characters.card': async ({ workspace }, { character }) => (await openCard(workspace, character)).card,
  'characters.create': async ({ workspace }, { name }) => ({
    id: await workspace.createCharacter(blankCard(name)),
    name,
  }),

  async 'characters.export'({ workspace }, { character, format }) {
    const { id, card } = await openCard(workspace, character);
    const bundle = await workspace.character(id).readWhole();
    if (!bundle) throw justRemoved(id);
    // Only V3 has a place for embedded files.
    const spec = card.spec === 'chara_card_v3' || bundle.assets.size > 0 ? 'v3' : 'v2';
    const full = format === 'json' || format === 'png' ? (`${spec}.${format}` as const) : format;
    return fileOf(`${card.data.name.trim()}.${full.split('.').at(-1)}`, await writeCharacterFile(bundle, full));
  },

  async 'characters.duplicate'({ workspace }, { character }) {
    const { id, card } = await openCard(workspace, character);
    const taken = new Set((await workspace.listCharacters()).map(({ name }) => name));
    let number = 2;
    while (taken.has(`${card.data.name.trim()} ${number}`)) number++;
    const name = `${card.data.name.trim()} ${number}`;
    return { id: await workspace.duplicate(id, name), name };
  },

  async 'characters.delete'({ workspace }, { character }) {
    const { id, name } = findByIdOrName(await workspace.listCharacters(), character, 'character');
    return { id: await workspace.delete(id), name };
  },

  async 'characters.restore'({ workspace }, { character }) {
    const { id, name } = findByIdOrName(await workspace.listDeleted(), character, 'deleted character');
    return { id: await workspace.restore(id), name };
  },

  async 'characters.edit'({ workspace }, { character, changes, previous }) {
    let changedElsewhere: Record<string, unknown> | null = null;
    await workspace.changeCard((await openCard(workspace, character)).id, (card) => {
      const holds = (field: string, values: Record<string, unknown>): boolean =>
        // Electron's IPC carries undefined values, which the file cannot have.
        isDeepStrictEqual(card.data[field] ?? null, JSON.parse(JSON.stringify(values[field] ?? null)));
      const clashes = Object.keys(changes).filter((field) => !holds(field, previous) && !holds(field, changes));
      // SillyTavern repeats the oldest fields outside `data`, and some tools still read them there.
      const repeated = Object.entries(changes).filter(
        ([field]) => typeof card[field] === 'string' && card[field] === card.data[field],
      );
      if (clashes.length === 0)
        return parseCard(
          { ...card, ...Object.fromEntries(repeated), data: { ...card.data, ...changes } },
          'The edited card',
        );
      changedElsewhere = Object.fromEntries(clashes.map((field) => [field, card.data[field] ?? null]));
      return card;
    });
    return { changedElsewhere };
  },

  async 'characters.portrait'({ workspace }, { character }) {
    const folder = workspace.character((await openCard(workspace, character)).id);
    const picture = await folder.readAsset((await folder.read())?.portrait);
    return picture ? thumbnail(picture, 'The portrait').catch(() => null) : null;
  },

  async 'characters.setPortrait'({ workspace }, { character, file }) {
    const portrait = bytesOf(file);
    await thumbnail(portrait, file.name);
    await workspace.replaceCard((await openCard(workspace, character)).id, (card) => ({
      card,
      portrait,
      assets: new Map(),
    }));
    return null;
  },

  async 'characters.describe'({ workspace }, input) {
    const { id, name, description, lore, standingLore } = await openCharacter(workspace, input.character);
    const queries = (await workspace.queries(id).read()).filter(inUse);
    const counts = Object.fromEntries(
      kinds.map((kind) => [kind, queries.filter((query) => query.kind === kind).length]),
    );
    const examples = kinds.flatMap((kind) => {
      const question = queries.find(
        (query) => query.kind === kind && query.split === 'validation' && !query.before,
      )?.question;
      return question ? [{ kind, question }] : [];
    });
    const loreEntries = lore.length + standingLore.length;
    return { id, name, description, loreEntries, queries: counts as Record<Kind, number>, examples };
  },

  async 'characters.prompt'(services, { character, model, message }, { signal }) {
    const { card } = await openCard(services.workspace, character);
    const record = model === undefined ? undefined : findByIdOrName(await services.models.all(), model, 'model');
    return previewPrompt(card, message, record && (await openModel(services, record, signal)), signal);
  },
} satisfies Partial<Handlers>;
