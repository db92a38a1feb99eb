import { constants, copyFile, cp, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { OffbookError } from '../contract/errors';
import { largestInputBytes, tooLarge } from '../contract/limits';
import { packSchema, type Pack } from '../contract/packs';
import { ifPresent, writeDurably } from './files';
import { packageRoot } from './locations';
import { VectorDocument, type WithVectors } from './vector-document';

export const packFile = 'pack.json';

/** A pack, and what is exported beside it. Other files in the folder are left alone. */
export class PackFolder {
  private readonly document: VectorDocument<Pack>;

  constructor(readonly path: string) {
    this.document = new VectorDocument(join(path, packFile), packSchema, 'Export the pack again, to an empty folder.');
  }

  async read(): Promise<WithVectors<Pack>> {
    const size = (await ifPresent(stat(this.document.path)))?.size ?? 0;
    if (size > largestInputBytes) throw tooLarge(this.document.path);
    const pack = await this.document.readWithVectors();
    if (pack) return pack;
    throw new OffbookError('missing', `${this.path} holds no ${packFile}. Name the folder that was exported.`);
  }

  /** Refuses a folder where `names` would overwrite something that is no part of a pack. */
  async claim(names: string[]): Promise<void> {
    if ((await ifPresent(stat(this.path)))?.isFile()) {
      throw new OffbookError('input', `${this.path} is a file. Name a folder.`);
    }
    const old = await this.document.read();
    const present = (await ifPresent(readdir(this.path))) ?? [];
    const taken = present.find((name) => names.includes(name.toLowerCase()));
    if (old || !taken) return;
    throw new OffbookError(
      'input',
      `${this.path} holds "${taken}", which is no part of a pack. Choose an empty folder.`,
    );
  }

  async write(pack: Omit<Pack, 'vectors'>, floats: Float32Array): Promise<Pack> {
    const written = await this.document.replace(floats, () => pack);
    await cp(join(packageRoot, 'resources', 'kits'), join(this.path, 'kits'), { recursive: true });
    // Godot would otherwise import every file, and stumble over the kit for its other version.
    await writeDurably(join(this.path, '.gdignore'), '');
    return written;
  }

  async copyIn(source: string, name: string): Promise<void> {
    await this.replace(name, (draft) => copyFile(source, draft, constants.COPYFILE_FICLONE));
  }

  /** Makes a file or folder out of sight, so that a stop or a full disk leaves the old one whole. */
  async replace(name: string, make: (draft: string) => Promise<void>): Promise<void> {
    const [target, draft] = [join(this.path, name), join(this.path, `${name}.partial`)];
    const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
    await remove(draft);
    try {
      await make(draft);
      await remove(target);
      await rename(draft, target);
    } finally {
      await remove(draft);
    }
  }

  /** Of a file, or of all that a folder holds. */
  async size(name: string): Promise<number> {
    const info = await stat(join(this.path, name));
    if (info.isFile()) return info.size;
    const sizes = await Promise.all(
      (await readdir(join(this.path, name))).map((inner) => this.size(join(name, inner))),
    );
    return sizes.reduce((sum, size) => sum + size, 0);
  }
}
