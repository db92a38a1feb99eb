import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { openCharacter } from '../characters/library';
import { OffbookError } from '../contract/errors';
import { findByIdOrName } from '../contract/lookup';
import { readTurnLog } from '../game/turn-log';
import type { Handlers } from '../services';
import { digest } from '../store/digest';
import { filesAtOnce, floatBytes } from '../store/files';
import { planRejection } from '../tuning/rejection';
import { findSubject, loadTuning, queriesForTuning, viewOf } from '../tuning/subject';
import { packVectors } from '../tuning/tuning';
import { readControlVector, writeControlVector } from './control-vectors';
import { exportPack } from './exporting';
import { importPack } from './importing';

export const packHandlers = {
  async 'packs.candidates'(services, { model }) {
    const { workspace, models } = services;
    const modelId = findByIdOrName(await models.all(), model, 'model').id;
    const stateOf = async (id: string): Promise<'ready' | 'stale' | 'untuned'> => {
      const record = await workspace.tunings(id, modelId).find();
      if (!record) return 'untuned';
      const character = await openCharacter(workspace, id);
      return viewOf(record, character, await queriesForTuning(services, character)).stale ? 'stale' : 'ready';
    };
    const characters = await pLimit(filesAtOnce).map(await workspace.listCharacters(), async ({ id, name }) => ({
      id,
      name,
      state: await stateOf(id).catch(() => 'damaged' as const),
    }));
    return { characters, folder: join(homedir(), 'Offbook pack') };
  },

  'packs.export': exportPack,
  'packs.import': (services, { folder }, job) => importPack(services, folder, job),

  async 'vectors.export'(services, { method, kind, format, ...input }) {
    const subject = await findSubject(services, input);
    const { character, model } = subject;
    const { directions, record } = await loadTuning(subject, method);
    const { steering } = planRejection(
      character,
      directions,
      { ...record, recipe: { ...record.recipe, perKind: true } },
      kind ?? null,
      0,
    );
    if (!steering)
      throw new OffbookError('input', 'At strength 0 there is no direction to export. Raise the strength.');
    return writeControlVector(steering, model, { title: `${character.name} ${kind ?? 'rejection'}`, format });
  },

  async 'vectors.import'(services, { method, file, ...input }) {
    const subject = await findSubject(services, input);
    const { record, gate, directions } = await loadTuning(subject, method);
    const { layers, vectors } = await readControlVector(file, subject.model);
    const floats = packVectors({ gate, directions: { layers, byKind: directions.byKind.map(() => vectors) } });
    return subject.shelf.save(gate.method, floats, () => ({
      ...record,
      id: digest([record.id, digest(floatBytes(vectors))], 12),
      directionLayers: layers,
      recipe: { ...record.recipe, layers, scale: 1 },
      strength: 1,
      importedDirection: basename(file.name),
    }));
  },

  async 'logs.read'({ workspace }, { character: reference, file }) {
    const character = await openCharacter(workspace, reference);
    const all = readTurnLog(file);
    // A character that came from a pack has a new id.
    const key = all.some((turn) => turn.character.id === character.id) ? 'id' : 'name';
    const own = all.filter((turn) => turn.character[key] === character[key]);
    if (own.length > 0) return own;
    const others = [...new Set(all.map((turn) => turn.character.name))].slice(0, 5).join(', ');
    throw new OffbookError('input', `${file.name} has no turn of ${character.name}. Open it for one of: ${others}.`);
  },
} satisfies Partial<Handlers>;
