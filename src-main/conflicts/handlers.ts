import { join } from 'node:path';
import { characterFromCard } from '../characters/character';
import { openCharacter, parseCard } from '../characters/library';
import { OffbookError } from '../contract/errors';
import type { Handlers } from '../services';
import { parseUpload, readJsonInput } from '../store/input-files';
import { packageRoot } from '../store/locations';
import { importQueries } from './conflict-set';
import { namesOther, parseConflictSet, queryId } from './roleref-file';
import { placeQueries } from './splits';

export const conflictHandlers = {
  async 'characters.addSample'({ workspace }) {
    if ((await workspace.listCharacters()).length > 0) return null;
    const read = (name: string): Promise<unknown> => readJsonInput(join(packageRoot, 'resources', 'sample', name));
    const card = parseCard(await read('character.json'), 'The sample');
    const queries = parseConflictSet(await read('queries.json'), card.data.name, 'The sample');
    await importQueries(workspace, characterFromCard(await workspace.saveCard(card), card), queries);
    return null;
  },

  async 'queries.import'({ workspace }, { character: reference, file }) {
    const character = await openCharacter(workspace, reference);
    const json = parseUpload(file);
    const queries = parseConflictSet(json, character.name, file.name);
    const owner = namesOther(json, character.name, await workspace.listCharacters());
    if (owner)
      throw new OffbookError(
        'input',
        `${file.name} holds the queries of ${owner}, not of ${character.name}. Import it there.`,
      );
    return importQueries(workspace, character, queries);
  },

  async 'pins.list'({ workspace }, { character }) {
    return workspace.readPins((await openCharacter(workspace, character)).id);
  },

  async 'pins.set'({ workspace }, { character: reference, message: question, before, kind }) {
    const character = await openCharacter(workspace, reference);
    const id = queryId({ question, before });
    const splits = new Map((await workspace.readQueries(character.id)).map(({ topic, split }) => [topic, split]));
    const placed = kind
      ? placeQueries(character, [], [{ id, kind, question, before, response: '', evidence: '' }])
      : [];
    return workspace.updatePins(character.id, (pins) => [
      ...pins.filter((pin) => pin.id !== id),
      // A correction is there to be learnt from, unless that would give away a held-out topic.
      ...placed.map((pin) => ({ ...pin, split: splits.get(pin.topic) ?? 'train' })),
    ]);
  },
} satisfies Partial<Handlers>;
