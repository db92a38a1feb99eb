import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { querySchema, type Query } from '../contract/queries';
import { digest } from './digest';
import { Document } from './document';
import { FileMemo } from './file-memo';
import { filesAtOnce, listFolder, type Locked } from './files';

const queryFile = z.object({ queries: z.array(querySchema) });
const queriesPerShard = 200;
const shardMemo = new FileMemo<Query[]>();

const byId = (a: Query, b: Query): number => (a.id < b.id ? -1 : 1);
/** Two branches may each have added the same query. */
const distinct = (shards: { queries: Query[] }[]): Query[] => [
  ...new Map(shards.flatMap(({ queries }) => queries).map((query) => [query.id, query])).values(),
];

/** One character's queries and pins. */
export class QueryShelf {
  constructor(
    private readonly folder: string,
    private readonly locked: Locked,
  ) {}

  async read(): Promise<Query[]> {
    return distinct(await this.readShards()).sort(byId);
  }

  /**
   * Saves and returns the queries that `change` gives. A known one is rewritten in its shard; new ones go into new
   * shards, so that two branches that add queries never touch the same file.
   */
  async save(change: (existing: Query[]) => Query[]): Promise<Query[]> {
    return this.locked(async () => {
      const shards = await this.readShards();
      const existing = distinct(shards);
      const changed = change(existing);
      const saved = new Map(changed.map((query) => [query.id, query]));
      const writes = shards
        .filter(({ queries }) => queries.some(({ id }) => saved.has(id)))
        .map(({ name, queries }) => ({ name, queries: queries.map((query) => saved.get(query.id) ?? query) }));
      for (const { id } of existing) saved.delete(id);
      const added = [...saved.values()].sort(byId);
      for (let start = 0; start < added.length; start += queriesPerShard) {
        const queries = added.slice(start, start + queriesPerShard);
        writes.push({ name: `${digest(queries, 10)}.json`, queries });
      }
      await pLimit(filesAtOnce).map(writes, ({ name, queries }) => this.shard(name).update(() => ({ queries })));
      return changed;
    });
  }

  async readPins(): Promise<Query[]> {
    return (await this.pins().read())?.queries ?? [];
  }

  async updatePins(change: (pins: Query[]) => Query[]): Promise<Query[]> {
    const file = await this.locked(() =>
      this.pins().update((current) => ({ queries: change(current?.queries ?? []).toSorted(byId) })),
    );
    return file.queries;
  }

  private async readShards(): Promise<{ name: string; queries: Query[] }[]> {
    return pLimit(filesAtOnce).map(await listFolder(join(this.folder, 'queries'), '.json'), async (name) => {
      const shard = this.shard(name);
      return { name, queries: await shardMemo.get(shard.path, async () => (await shard.read())?.queries ?? []) };
    });
  }

  private shard(name: string): Document<z.infer<typeof queryFile>> {
    return new Document(join(this.folder, 'queries', name), queryFile);
  }

  private pins(): Document<z.infer<typeof queryFile>> {
    return new Document(join(this.folder, 'pins.json'), queryFile);
  }
}
