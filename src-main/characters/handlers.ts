import { kinds, type Kind } from '../contract/queries';
import type { Handlers } from '../services';
import { parseUpload } from '../store/input-files';
import { openCharacter, parseCard } from './library';

export const characterHandlers = {
  'characters.list': ({ workspace }) => workspace.listCharacters(),

  async 'characters.import'({ workspace }, { file, replace }) {
    const card = parseCard(parseUpload(file), file.name);
    const replaced = replace === undefined ? undefined : (await openCharacter(workspace, replace)).id;
    return { id: await workspace.saveCard(card, replaced), name: card.data.name.trim() };
  },

  async 'characters.describe'({ workspace }, input) {
    const { id, name, description, lore } = await openCharacter(workspace, input.character);
    const queries = await workspace.readQueries(id);
    const counts = Object.fromEntries(
      kinds.map((kind) => [kind, queries.filter((query) => query.kind === kind).length]),
    );
    const examples = kinds.flatMap((kind) => {
      const question = queries.find(
        (query) => query.kind === kind && query.split === 'validation' && !query.before,
      )?.question;
      return question ? [{ kind, question }] : [];
    });
    return { id, name, description, loreEntries: lore.length, queries: counts as Record<Kind, number>, examples };
  },
} satisfies Partial<Handlers>;
