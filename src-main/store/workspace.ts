import { join } from 'node:path';
import { z } from 'zod';
import { cardSchema, type Card } from '../contract/cards';
import { querySchema, type Query } from '../contract/queries';
import { digest } from './digest';
import { Document } from './document';
import { listFolder, withLock } from './files';
import { TuningShelf } from './tuning-shelf';

const characterFile = z.object({ card: cardSchema });
const queryFile = z.object({ queries: z.array(querySchema) });
const queriesPerShard = 200;

const byId = (a: Query, b: Query): number => (a.id < b.id ? -1 : 1);

/** The same for a card that another tool has saved again with its keys in another order. */
function canonical(value: unknown): unknown {
  if (typeof value === 'string') return value.normalize().trim();
  if (!value || typeof value !== 'object') return value;
  return Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, inner]) => [key, canonical(inner)]);
}

/** The author's work: a folder per character, of small text files. Every write holds the workspace's lock. */
export class Workspace {
  constructor(readonly folder: string) {}

  /** A damaged character is listed under its id, so that the others still open. */
  async listCharacters(): Promise<{ id: string; name: string }[]> {
    const characters = [];
    for (const id of await listFolder(join(this.folder, 'characters'))) {
      const name = await this.cardDocument(id)
        .read()
        .then(
          (file) => file?.card.data.name.trim(),
          () => id,
        );
      if (name !== undefined) characters.push({ id, name });
    }
    return characters;
  }

  /** Nothing for an unknown id. */
  async readCard(id: string): Promise<Card | undefined> {
    return /^[^./\\][^/\\\0]{0,100}$/.test(id) ? (await this.cardDocument(id).read())?.card : undefined;
  }

  /** A new character's id comes from its card's content, so adding a card twice adds it once. */
  async saveCard(card: Card, replacedId?: string): Promise<string> {
    const slug = card.data.name
      .normalize('NFKD')
      .toLowerCase()
      .replace(/\p{M}/gu, '')
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 32);
    const id = replacedId ?? `${slug ?? 'character'}-${digest(canonical(card), 6)}`;
    await withLock(this.folder, () =>
      this.cardDocument(id).update((existing) => (existing && !replacedId ? existing : { card })),
    );
    return id;
  }

  async readQueries(id: string): Promise<Query[]> {
    // Two branches may each have added the same query.
    const queries = (await this.readShards(id)).flatMap(({ queries }) => queries);
    return [...new Map(queries.map((query) => [query.id, query])).values()].sort(byId);
  }

  /**
   * Saves the queries that `change` returns. A known one is rewritten in its shard; new ones go into new
   * shards, so that two branches that add queries never touch the same file.
   */
  async saveQueries(id: string, change: (existing: Query[]) => Query[]): Promise<void> {
    await withLock(this.folder, async () => {
      const shards = await this.readShards(id);
      const existing = shards.flatMap(({ queries }) => queries);
      const saved = new Map(change(existing).map((query) => [query.id, query]));
      for (const { document, queries } of shards) {
        if (!queries.some((query) => saved.has(query.id))) continue;
        await document.update(() => ({ queries: queries.map((query) => saved.get(query.id) ?? query) }));
      }
      for (const query of existing) saved.delete(query.id);
      const added = [...saved.values()].sort(byId);
      for (let start = 0; start < added.length; start += queriesPerShard) {
        const queries = added.slice(start, start + queriesPerShard);
        await new Document(this.path(id, 'queries', `${digest(queries, 10)}.json`), queryFile).update(() => ({
          queries,
        }));
      }
    });
  }

  async readPins(id: string): Promise<Query[]> {
    return (await this.pinDocument(id).read())?.queries ?? [];
  }

  async updatePins(id: string, change: (pins: Query[]) => Query[]): Promise<Query[]> {
    const file = await withLock(this.folder, () =>
      this.pinDocument(id).update((current) => ({ queries: change(current?.queries ?? []).toSorted(byId) })),
    );
    return file.queries;
  }

  tunings(id: string, modelId: string): TuningShelf {
    return new TuningShelf(this.path(id, 'tunings', modelId), this.folder);
  }

  private async readShards(id: string): Promise<{ document: Document<z.infer<typeof queryFile>>; queries: Query[] }[]> {
    const shards = [];
    for (const name of await listFolder(this.path(id, 'queries'), '.json')) {
      const document = new Document(this.path(id, 'queries', name), queryFile);
      shards.push({ document, queries: (await document.read())?.queries ?? [] });
    }
    return shards;
  }

  private cardDocument(id: string): Document<z.infer<typeof characterFile>> {
    return new Document(this.path(id, 'character.json'), characterFile);
  }

  private pinDocument(id: string): Document<z.infer<typeof queryFile>> {
    return new Document(this.path(id, 'pins.json'), queryFile);
  }

  private path(id: string, ...parts: string[]): string {
    return join(this.folder, 'characters', id, ...parts);
  }
}
