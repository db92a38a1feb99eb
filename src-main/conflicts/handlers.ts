import { join } from 'node:path';
import { characterFromCard } from '../characters/character';
import { openCharacter, parseCard } from '../characters/library';
import type { Handlers } from '../services';
import { parseUpload, readJsonInput } from '../store/input-files';
import { packageRoot } from '../store/locations';
import { importQueries } from './conflict-set';
import { parseConflictSet, queryId } from './roleref-file';
import { placeQueries } from './splits';

export const conflictHandlers = {
  async 'characters.addSample'({ workspace }) {
    if ((await workspace.listCharacters()).length > 0) return null;
    const read = (name: string): Promise<unknown> => readJsonInput(join(packageRoot, 'resources', 'sample', name));
    const card = parseCard(await read('character.json'), 'The sample');
    const queries = parseConflictSet(await read('queries.json'), card.data.name, 'The sample');
    await importQueries(workspace, characterFromCard(await workspace.addCard(card), card), queries);
    return null;
  },

  async 'queries.import'({ workspace }, { character: reference, file }) {
    const character = await openCharacter(workspace, reference);
    return importQueries(workspace, character, parseConflictSet(parseUpload(file), character.name, file.name));
  },

  async 'pins.list'({ workspace }, { character }) {
    return workspace.readPins((await openCharacter(workspace, character)).id);
  },

  async 'pins.set'({ workspace }, { character: reference, message: question, before, kind }) {
    const character = await openCharacter(workspace, reference);
    const id = queryId({ question, before });
    const placed = kind
      ? placeQueries(character, [], [{ id, kind, question, before, response: '', evidence: '' }])
      : [];
    return workspace.updatePins(character.id, (pins) => [
      ...pins.filter((pin) => pin.id !== id),
      // A correction is there to be learnt from.
      ...placed.map((pin) => ({ ...pin, split: 'train' as const })),
    ]);
  },
} satisfies Partial<Handlers>;
