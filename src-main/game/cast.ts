import type { Speaker } from '../chat/turn';
import { toFailure } from '../contract/errors';
import { Engine, type RequestOptions } from '../engine/engine';
import type { EngineOptions } from '../engine/protocol';
import type { Actor } from '../packs/packed-character';
import { checkReferences, profilePrompt } from '../packs/references';

/** A game should not wait minutes for a large cast on a CPU. Whoever is left is checked while the server is idle. */
const startUpSeconds = 10;

/** A pack's characters on one loaded model. */
export class Cast {
  engine: Engine;
  /** Settles when every character has been checked. */
  checked: Promise<void> = Promise.resolve();
  /** The engine process that holds each profile. One that died has lost them. */
  private readonly heldBy = new Map<Actor, number | undefined>();

  private onCpu: boolean;

  constructor(
    readonly actors: Actor[],
    private readonly modelPath: string,
    private readonly options: EngineOptions,
  ) {
    this.onCpu = options.cpuOnly ?? false;
    this.engine = new Engine(modelPath, options);
  }

  /** Loads the model and checks the reference messages. */
  async start(signal: AbortSignal): Promise<void> {
    const deadline = performance.now() + startUpSeconds * 1000;
    const unchecked = [...this.actors];
    do await this.check(unchecked.shift()!, { signal });
    while (unchecked.length > 0 && performance.now() < deadline);
    this.checked = (async () => {
      for (const actor of unchecked) await this.check(actor, { signal, priority: 'idle' });
    })();
  }

  async speakerFor(actor: Actor, options: RequestOptions<never>): Promise<Required<Speaker>> {
    const speaker = { ...actor, engine: this.engine };
    const { engine } = speaker;
    if (!engine.pid || this.heldBy.get(actor) !== engine.pid) {
      await engine.request('hold', await profilePrompt(speaker, options), options);
      this.heldBy.set(actor, engine.pid);
    }
    return speaker;
  }

  /** Moves to the CPU if the failure may be the GPU's: a driver that crashes, runs out of memory or computes wrongly. */
  fallBack(error: unknown, failed: Engine): boolean {
    const { kind, message } = toFailure(error);
    if (failed !== this.engine) return true;
    if (this.onCpu || (kind !== 'engine' && kind !== 'model')) return false;
    console.error(`Trying again on the CPU alone, after this: ${message}`);
    this.onCpu = true;
    this.engine = new Engine(this.modelPath, { ...this.options, cpuOnly: true });
    failed.close();
    return true;
  }

  private async check(actor: Actor, options: RequestOptions<never>): Promise<void> {
    const { engine } = this;
    try {
      this.onCpu ||= (await engine.request('info', undefined, options)).backend === 'cpu';
      await checkReferences(await this.speakerFor(actor, options), actor.packed.references, options);
    } catch (error) {
      options.signal?.throwIfAborted();
      if (!this.fallBack(error, engine)) throw error;
      await this.check(actor, options);
    }
  }
}
