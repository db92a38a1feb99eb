import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { roleSchema, roleVectorSchema, type Role, type RoleVectorRecord } from '../contract/roles';
import { Document } from './document';
import { listFolder, type Locked } from './files';
import { VectorDocument, type WithVectors } from './vector-document';

/** The workspace's roles, which any character may take. Each has its prompts, and a vector for each model. */
export class RoleShelf {
  constructor(
    private readonly folder: string,
    private readonly locked: Locked,
  ) {}

  async all(): Promise<Role[]> {
    const roles = await Promise.all((await listFolder(this.folder)).map((id) => this.read(id)));
    return roles.filter((role) => role !== undefined);
  }

  async read(id: string): Promise<Role | undefined> {
    const role = await this.role(id).read();
    return role ? { id, ...role } : undefined;
  }

  async save(role: Role): Promise<void> {
    await this.locked(() => this.role(role.id).update(() => role));
  }

  findVector(id: string, modelId: string): Promise<RoleVectorRecord | null> {
    return this.vector(id, modelId).read();
  }

  loadVector(id: string, modelId: string): Promise<WithVectors<RoleVectorRecord> | null> {
    return this.vector(id, modelId).readWithVectors();
  }

  async saveVector(
    id: string,
    modelId: string,
    floats: Float32Array,
    record: Omit<RoleVectorRecord, 'vectors'>,
  ): Promise<void> {
    await this.locked(() => this.vector(id, modelId).replace(floats, () => record));
  }

  /** Nothing is changed if the vector has been built anew since `known` was read. */
  async changeVector(
    id: string,
    modelId: string,
    known: RoleVectorRecord,
    change: (current: RoleVectorRecord) => RoleVectorRecord,
  ): Promise<void> {
    const document = this.vector(id, modelId);
    await this.locked(async () => {
      if ((await document.read())?.id === known.id) await document.update((current) => change(current!));
    });
  }

  async remove(id: string): Promise<void> {
    await this.locked(() => rm(join(this.folder, id), { recursive: true }));
  }

  private role(id: string): Document<Omit<Role, 'id'>> {
    return new Document(join(this.folder, id, 'role.json'), roleSchema);
  }

  private vector(id: string, modelId: string): VectorDocument<RoleVectorRecord> {
    return new VectorDocument(
      join(this.folder, id, `${modelId}.json`),
      roleVectorSchema,
      'Delete that file, and build the role again.',
    );
  }
}
