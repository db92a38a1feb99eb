import { join } from 'node:path';
import { z } from 'zod';
import { characterFromCard } from '../characters/character';
import { openCard, openCharacter, parseCard } from '../characters/library';
import { OffbookError } from '../contract/errors';
import { fold } from '../contract/lookup';
import { applyEdit, inUse } from '../contract/queries';
import { droppedSchema } from '../contract/writing';
import type { Handlers } from '../services';
import { excerptAt } from '../sources/excerpt';
import { bytesOf, fileOf, readInput, readJsonInput } from '../store/input-files';
import { packageRoot } from '../store/locations';
import type { QueryShelf } from '../store/query-shelf';
import type { Workspace } from '../store/workspace';
import { byMessage, editQueries, findQuery, importQueries } from './conflict-set';
import { findEvidence } from './evidence';
import { readConflictFile } from './files/read';
import { writeConflictFile } from './files/write';
import { droppedKey, generateQueries } from './generation/generate';
import { queryId } from './query-id';
import { placeQueries } from './splits';
import { findWarnings } from './warnings';

async function shelfOf(workspace: Workspace, character: string): Promise<QueryShelf> {
  return workspace.queries((await openCard(workspace, character)).id);
}

export const conflictHandlers = {
  async 'characters.addSample'({ workspace }) {
    if ((await workspace.listCharacters()).length > 0 || (await workspace.listDeleted()).length > 0) return null;
    const folder = join(packageRoot, 'resources', 'sample');
    const card = parseCard(await readJsonInput(join(folder, 'character.json')), 'The sample');
    const { queries } = readConflictFile('queries.json', await readInput(join(folder, 'queries.json')), card.data.name);
    const [added] = await workspace.addCards([{ card, assets: new Map() }]);
    if (added?.status !== 'fulfilled') throw added?.reason;
    const id = added.value;
    await importQueries(workspace.queries(id), characterFromCard(id, card), queries);
    return null;
  },

  'queries.list': async ({ workspace }, { character }) => (await shelfOf(workspace, character)).read(),
  'queries.edit': async ({ workspace }, { character, edits }) =>
    editQueries(await shelfOf(workspace, character), edits),
  'queries.generate': generateQueries,

  async 'queries.import'({ workspace }, { character: reference, file }) {
    const character = await openCharacter(workspace, reference);
    const { queries, owners } = readConflictFile(file.name, bytesOf(file), character.name);
    // A name that nobody has is taken for a nickname.
    const others = owners.map(fold).filter((name) => name !== fold(character.name));
    const owner =
      others.length > 0 && (await workspace.listCharacters()).find(({ name }) => others.includes(fold(name)));
    if (owner) {
      throw new OffbookError(
        'input',
        `${file.name} holds the queries of ${owner.name}, not of ${character.name}. Import it there.`,
      );
    }
    return importQueries(workspace.queries(character.id), character, queries);
  },

  async 'queries.export'({ workspace }, { character, format, kindNames }) {
    const { id, name } = await openCharacter(workspace, character);
    const queries = (await workspace.queries(id).read()).filter(inUse);
    if (queries.length === 0)
      throw new OffbookError('missing', `${name} has no queries to export. Write or import some first.`);
    const options = { format, kindNames: kindNames ?? (format === 'json' ? 'roleref' : 'offbook') } as const;
    return fileOf(`${name} queries.${format}`, writeConflictFile(name, queries, options));
  },

  async 'queries.add'({ workspace }, { character: reference, ...given }) {
    const character = await openCharacter(workspace, reference);
    const id = queryId(given);
    const [query] = await workspace.queries(character.id).save((existing) => {
      const old = byMessage(existing).get(id);
      if (old) return [applyEdit(old, { id: old.id, kind: given.kind, review: 'accepted' })];
      // The id may belong to a query that has been reworded since.
      const free = existing.some((other) => other.id === id) ? `${id}-${existing.length}` : id;
      return placeQueries(character, existing, [{ id: free, ...given, response: '', review: 'accepted' }]);
    });
    return query!;
  },

  async 'queries.evidence'({ workspace }, { character: reference, id }) {
    const character = await openCharacter(workspace, reference);
    const query = findQuery(await workspace.queries(character.id).read(), id);
    return findEvidence(character, workspace.sources(character.id), query);
  },

  async 'queries.warnings'({ workspace }, { character }) {
    return findWarnings((await (await shelfOf(workspace, character)).read()).filter(inUse));
  },

  async 'queries.dropped'({ workspace, cache }, { character }) {
    const { id } = await openCard(workspace, character);
    return (await cache.readNote(droppedKey(workspace, id), z.array(droppedSchema))) ?? [];
  },

  async 'sources.excerpt'({ workspace }, { character, place }) {
    return excerptAt(workspace.sources((await openCard(workspace, character)).id), place);
  },

  'pins.list': async ({ workspace }, { character }) => (await shelfOf(workspace, character)).readPins(),

  async 'pins.set'({ workspace }, { character: reference, message: question, before, kind }) {
    const character = await openCharacter(workspace, reference);
    const shelf = workspace.queries(character.id);
    const id = queryId({ question, before });
    const splits = new Map((await shelf.read()).map(({ topic, split }) => [topic, split]));
    const placed = kind
      ? placeQueries(character, [], [{ id, kind, question, before, response: '', evidence: '' }])
      : [];
    return shelf.updatePins((pins) => [
      ...pins.filter((pin) => pin.id !== id),
      // A correction is there to be learnt from, unless that would give away a held-out topic.
      ...placed.map((pin) => ({ ...pin, split: splits.get(pin.topic) ?? 'train' })),
    ]);
  },
} satisfies Partial<Handlers>;
