import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { cardSchema, type Card } from '../contract/cards';
import type { CharacterSummary } from '../contract/character-calls';
import { digest } from './digest';
import { Document } from './document';
import { FileMemo } from './file-memo';
import { ifPresent, writeDurably } from './files';

/** A file in `assets`, named by its content, since a card's own names may be anything. */
const assetName = z.string().regex(/^\w+$/);
const characterFile = z.object({
  portrait: assetName.optional(),
  assets: z.array(z.object({ path: z.string(), file: assetName })).optional(),
  card: cardSchema,
});
type CharacterFile = z.infer<typeof characterFile>;

export interface StoredCard {
  card: Card;
  portrait?: Uint8Array;
  assets: Map<string, Uint8Array>;
}

const summaries = new FileMemo<Omit<CharacterSummary, 'id'> | undefined>();

/** A card with its pictures. Whoever writes holds the workspace's lock. */
export class CardFolder {
  private readonly document: Document<CharacterFile>;

  constructor(readonly path: string) {
    this.document = new Document(join(path, 'character.json'), characterFile);
  }

  async read(): Promise<CharacterFile | null> {
    return this.document.read();
  }

  /** A damaged character goes by its id, so that it is listed and the others still open. */
  async summary(id: string): Promise<CharacterSummary | undefined> {
    const summary = await summaries
      .get(this.document.path, async () => {
        const file = await this.read();
        if (!file) return undefined;
        const { name, tags, description } = file.card.data;
        return {
          name: name.trim(),
          portrait: file.portrait,
          about: [...(tags ?? []), description?.slice(0, 300)].join(' '),
        };
      })
      .catch(() => ({ name: id, about: '' }));
    return summary && { id, ...summary };
  }

  /** Nothing if the file has gone. */
  async readAsset(file: string | undefined): Promise<Uint8Array | undefined> {
    return file ? ifPresent(readFile(join(this.path, 'assets', file))) : undefined;
  }

  async readWhole(): Promise<StoredCard | undefined> {
    const stored = await this.read();
    if (!stored) return undefined;
    const assets = new Map<string, Uint8Array>();
    for (const { path, file } of stored.assets ?? []) {
      const bytes = await this.readAsset(file);
      if (bytes) assets.set(path, bytes);
    }
    return { card: stored.card, portrait: await this.readAsset(stored.portrait), assets };
  }

  /** Pictures that the card comes without are kept. */
  async write({ card, portrait, assets }: StoredCard): Promise<void> {
    const pictures: Omit<CharacterFile, 'card'> = portrait ? { portrait: await this.writeAsset(portrait) } : {};
    for (const [path, bytes] of assets) (pictures.assets ??= []).push({ path, file: await this.writeAsset(bytes) });
    await this.document.update((old) => ({ ...old, ...pictures, card }));
  }

  private async writeAsset(bytes: Uint8Array): Promise<string> {
    const name = digest(bytes);
    await writeDurably(join(this.path, 'assets', name), bytes);
    return name;
  }
}
