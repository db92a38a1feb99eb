import { join } from 'node:path';
import { z } from 'zod';
import { modelSchema, type ModelRecord } from '../contract/models';
import { Document } from './document';
import { withLock } from './files';

const listSchema = z.object({ models: z.array(modelSchema) });

/** The models on this machine. It holds paths, so it lives beside the models and not in the workspace. */
export class ModelList {
  private readonly document: Document<z.infer<typeof listSchema>>;

  constructor(readonly folder: string) {
    this.document = new Document(join(folder, 'models.json'), listSchema);
  }

  async all(): Promise<ModelRecord[]> {
    return (await this.document.read())?.models ?? [];
  }

  async update(change: (models: ModelRecord[]) => ModelRecord[]): Promise<void> {
    await withLock(this.folder, () => this.document.update((list) => ({ models: change(list?.models ?? []) })));
  }
}
