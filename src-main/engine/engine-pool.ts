import { Engine } from './engine';

/** Hands out an engine per model file, and keeps only the models in use in memory. */
export class EnginePool {
  private readonly engines = new Map<string, Engine>();

  open({ path, hash }: { path: string; hash: string }, adapterPath?: string): Engine {
    const key = `${hash} ${path} ${adapterPath}`;
    for (const [otherKey, other] of this.engines) if (otherKey !== key && !other.busy) other.close();
    const engine = this.engines.get(key) ?? new Engine(path, { adapterPath });
    this.engines.set(key, engine);
    return engine;
  }

  close(): void {
    for (const engine of this.engines.values()) engine.close();
  }
}
