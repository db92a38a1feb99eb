import type { Speaker } from '../chat/turn';
import { OffbookError, toFailure } from '../contract/errors';
import { Engine, type RequestOptions } from '../engine/engine';
import type { EngineOptions } from '../engine/protocol';
import type { Actor } from '../packs/packed-character';
import { checkReferences, profilePrompt } from '../packs/references';

/** A game should not wait minutes for a large cast on a CPU. Whoever is left is checked while the server is idle. */
const startUpSeconds = 10;

/** A pack's characters on one loaded model. */
export class Cast {
  private current: Engine;
  private closed = false;
  /** Characters whose check failed after the server had started. The others play on. */
  private readonly unfit = new Map<Actor, OffbookError>();
  /** The engine process that holds each profile. One that died has lost them. */
  private readonly heldBy = new Map<Actor, number | undefined>();

  private onCpu: boolean;

  constructor(
    readonly actors: Actor[],
    private readonly modelPath: string,
    private readonly options: EngineOptions,
  ) {
    this.onCpu = options.cpuOnly ?? false;
    this.current = new Engine(modelPath, options);
  }

  /** Loads the model and checks the reference messages. */
  async start(signal: AbortSignal): Promise<void> {
    const deadline = performance.now() + startUpSeconds * 1000;
    const unchecked = [...this.actors];
    do await this.check(unchecked.shift()!, { signal });
    while (unchecked.length > 0 && performance.now() < deadline);
    void this.checkWhileIdle(unchecked, signal);
  }

  /** An engine starts again on its next request, so nothing may be handed out after this. */
  close(): void {
    this.closed = true;
    this.current.close();
  }

  get engine(): Engine {
    if (this.closed) throw new OffbookError('cancelled', 'The server is stopping.');
    return this.current;
  }

  async speakerFor(actor: Actor, options: RequestOptions<never>): Promise<Required<Speaker>> {
    if (this.unfit.has(actor)) throw this.unfit.get(actor)!;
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
    if (failed !== this.current) return true;
    if (this.closed || this.onCpu || (kind !== 'engine' && kind !== 'model')) return false;
    console.error(`Trying again on the CPU alone, after this: ${message}`);
    this.onCpu = true;
    this.current = new Engine(this.modelPath, { ...this.options, cpuOnly: true });
    failed.close();
    return true;
  }

  private async checkWhileIdle(actors: Actor[], signal: AbortSignal): Promise<void> {
    for (const actor of actors) {
      await this.check(actor, { signal, priority: 'idle' }).catch((error: unknown) => {
        if (!(error instanceof OffbookError) || error.kind !== 'model') return;
        console.error(error.message);
        this.unfit.set(actor, error);
      });
    }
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
