import { randomBytes } from 'node:crypto';
import { cp, mkdir, rename, stat } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Card } from '../contract/cards';
import type { CharacterSummary } from '../contract/character-calls';
import { OffbookError } from '../contract/errors';
import { mixSchema, type Mix } from '../contract/roles';
import { CardFolder, type StoredCard } from './card-folder';
import { digest } from './digest';
import { Document } from './document';
import { EvaluationShelf } from './evaluation-shelf';
import { filesAtOnce, ifPresent, listFolder, withLock, writeDurably, type Locked } from './files';
import { QueryShelf } from './query-shelf';
import { RoleShelf } from './role-shelf';
import { SourceShelf } from './source-shelf';
import { TuningShelf } from './tuning-shelf';

/** The same for a card that another tool has saved again with its keys in another order. */
function canonical(value: unknown): unknown {
  if (typeof value === 'string') return value.normalize().trim();
  if (!value || typeof value !== 'object') return value;
  return Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, inner]) => [key, canonical(inner)]);
}

export function idFor(name: string, suffix = randomBytes(3).toString('hex')): string {
  const letters = name.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, '');
  return `${
    letters
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 32) ?? 'character'
  }-${suffix}`;
}

export function justRemoved(id: string): OffbookError {
  return new OffbookError('missing', `The character ${id} has just been deleted. Restore it, or import it again.`);
}

/** The author's work: a folder per character, of small text files. Every write holds the workspace's lock. */
export class Workspace {
  private readonly living: string;
  private readonly bin: string;
  readonly roles: RoleShelf;

  constructor(readonly folder: string) {
    this.living = join(folder, 'characters');
    this.bin = join(folder, '.deleted');
    this.roles = new RoleShelf(join(folder, 'roles'), (work) => withLock(folder, work));
  }

  async listCharacters(): Promise<CharacterSummary[]> {
    return this.list(this.living);
  }

  async listDeleted(): Promise<CharacterSummary[]> {
    return this.list(this.bin);
  }

  /** Nothing for an unknown id. */
  async readCard(id: string): Promise<Card | undefined> {
    return /^[^./\\][^/\\\0]{0,100}$/.test(id) ? (await this.character(id).read())?.card : undefined;
  }

  character(id: string): CardFolder {
    return new CardFolder(join(this.living, id));
  }

  /** An imported character's id comes from its content, so importing a card twice adds it once. */
  async addCards(cards: StoredCard[]): Promise<PromiseSettledResult<string>[]> {
    const withId = cards.map((stored) => ({
      stored,
      id: idFor(stored.card.data.name, digest(canonical(stored.card), 6)),
    }));
    const limit = pLimit(filesAtOnce);
    const last = new Map<string, Promise<string>>();
    return withLock(this.folder, () =>
      Promise.allSettled(
        withId.map(({ stored, id }) => {
          // Twins take turns, so that the second finds the first.
          const earlier = last.get(id);
          last.set(
            id,
            limit(async () => (await earlier, this.addCard(id, stored))),
          );
          return last.get(id)!;
        }),
      ),
    );
  }

  async createCharacter(card: Card): Promise<string> {
    return withLock(this.folder, () => this.addCard(idFor(card.data.name), { card, assets: new Map() }));
  }

  async replaceCard(id: string, make: (card: Card) => StoredCard): Promise<void> {
    await this.lockedFor(id)(async () => this.character(id).write(make((await this.readCard(id))!)));
  }

  async changeCard(id: string, change: (card: Card) => Card): Promise<void> {
    await this.replaceCard(id, (card) => ({ card: change(card), assets: new Map() }));
  }

  /** The copy is made out of sight, so that a crash leaves no half of one. */
  async duplicate(id: string, name: string): Promise<string> {
    const copyId = idFor(name);
    const copy = new CardFolder(join(this.living, `.${copyId}`));
    await this.lockedFor(id)(async () => {
      await cp(this.character(id).path, copy.path, { recursive: true });
      const card = (await this.readCard(id))!;
      await copy.write({ card: { ...card, data: { ...card.data, name } }, assets: new Map() });
      await rename(copy.path, this.character(copyId).path);
    });
    return copyId;
  }

  /** Gives the character's id in the bin. */
  async delete(id: string): Promise<string> {
    return withLock(this.folder, async () => {
      await this.openBin();
      return this.move(id, this.living, this.bin);
    });
  }

  async restore(id: string): Promise<string> {
    return withLock(this.folder, () => this.move(id, this.bin, this.living));
  }

  async keepCopyOfRole(id: string): Promise<void> {
    await withLock(this.folder, async () => {
      await this.openBin();
      await cp(join(this.folder, 'roles', id), join(this.bin, '.roles', idFor(id)), { recursive: true });
    });
  }

  async deleteRole(id: string): Promise<void> {
    await this.keepCopyOfRole(id);
    await this.roles.remove(id);
  }

  async readMix(id: string): Promise<Mix> {
    return (await this.mix(id).read())?.roles ?? [];
  }

  async changeMix(id: string, change: (mix: Mix) => Mix): Promise<Mix> {
    const sorted = (mix: Mix): Mix => mix.toSorted((a, b) => (a.role < b.role ? -1 : 1));
    return (
      await this.lockedFor(id)(() => this.mix(id).update((file) => ({ roles: sorted(change(file?.roles ?? [])) })))
    ).roles;
  }

  queries(id: string): QueryShelf {
    return new QueryShelf(this.character(id).path, this.lockedFor(id));
  }

  sources(id: string): SourceShelf {
    return new SourceShelf(join(this.character(id).path, 'sources'), this.lockedFor(id));
  }

  tunings(id: string, modelId: string): TuningShelf {
    return new TuningShelf(join(this.character(id).path, 'tunings', modelId), this.lockedFor(id));
  }

  evaluations(id: string): EvaluationShelf {
    return new EvaluationShelf(this.character(id).path, this.lockedFor(id));
  }

  private mix(id: string): Document<{ roles: Mix }> {
    return new Document(join(this.character(id).path, 'roles.json'), z.object({ roles: mixSchema }));
  }

  private async openBin(): Promise<void> {
    await writeDurably(join(this.bin, '.gitignore'), '*\n');
  }

  /** A job may outlive its character, and must not write a folder back that has gone. */
  private lockedFor(id: string): Locked {
    return (work) =>
      withLock(this.folder, async () => {
        if (!(await ifPresent(stat(join(this.character(id).path, 'character.json'))))) throw justRemoved(id);
        return work();
      });
  }

  private async list(folder: string): Promise<CharacterSummary[]> {
    const all = await pLimit(filesAtOnce).map(await listFolder(folder), (id) =>
      new CardFolder(join(folder, id)).summary(id),
    );
    return all.filter((summary) => summary !== undefined);
  }

  private async addCard(id: string, stored: StoredCard): Promise<string> {
    const known = await this.character(id).read();
    const portrait = stored.portrait && digest(stored.portrait);
    // The same words under another picture are another card.
    if (portrait && known?.portrait && known.portrait !== portrait && !id.endsWith(portrait.slice(0, 4))) {
      return this.addCard(id + portrait.slice(0, 4), stored);
    }
    if (!known || (portrait && !known.portrait))
      await this.character(id).write({ ...stored, card: known?.card ?? stored.card });
    return id;
  }

  private async move(id: string, from: string, to: string): Promise<string> {
    const free = (await ifPresent(stat(join(to, id)))) ? idFor(id) : id;
    await mkdir(to, { recursive: true });
    await rename(join(from, id), join(to, free));
    return free;
  }
}
