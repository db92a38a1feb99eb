import PQueue from 'p-queue';
import { prepareForTurn } from '../chat/preparation';
import { openTurn, playTurn, type PlayedTurn, type Speaker, type TurnListener } from '../chat/turn';
import { turnFrom, type Turn } from '../chat/turn-request';
import { OffbookError } from '../contract/errors';
import { findByIdOrName } from '../contract/lookup';
import type { Pack } from '../contract/packs';
import type { Verdict } from '../contract/tunings';
import { gateReportSchema, turnSchema, type GateReport, type TurnRequest } from '../contract/turns';
import type { Engine } from '../engine/engine';
import { actorsOf, type Actor } from '../packs/packed-character';
import { PackFolder } from '../store/pack-folder';
import { Cast } from './cast';
import { assertPlayable, engineOptionsFor, findModel, type LoadOptions } from './loading';
import type { ReplyShape } from './reply-shape';
import { playShapedTurn } from './shaped-turn';
import { TurnLog } from './turn-log';

export interface StageOptions extends LoadOptions {
  /** How many turns are played at once, and how many more may wait. */
  parallel: number;
  queue: number;
  log?: string;
}

export interface GameReply extends Omit<PlayedTurn, 'verdict'> {
  gate: GateReport | null;
}

export type GameListener = Pick<TurnListener, 'onText'> & { signal: AbortSignal; onGate?: (gate: GateReport) => void };

/** Plays a pack for a game. It needs no workspace, and remembers no player: each request brings its own history. */
export class Stage {
  private readonly queue: PQueue;

  private constructor(
    readonly pack: Pack,
    readonly cast: Cast,
    private readonly options: StageOptions,
    private readonly log: TurnLog | undefined,
  ) {
    this.queue = new PQueue({ concurrency: options.parallel });
  }

  /** The model is unloaded when `signal` fires. */
  static async open(folder: string, options: StageOptions, signal: AbortSignal): Promise<Stage> {
    const stored = await new PackFolder(folder).read();
    const pack = stored.record;
    assertPlayable(pack);
    const log = options.log === undefined ? undefined : await TurnLog.open(options.log);
    const cast = new Cast(
      actorsOf(stored),
      await findModel(folder, pack, options, signal),
      engineOptionsFor(pack, options),
    );
    signal.addEventListener('abort', () => cast.close());
    await cast.start(signal);
    return new Stage(pack, cast, options, log);
  }

  /** In tokens. */
  get context(): number {
    return this.options.context ?? this.pack.context;
  }

  get load(): { playing: number; waiting: number } {
    return { playing: this.queue.pending, waiting: this.queue.size };
  }

  /** A pack of one needs no name. */
  find(reference: string | undefined): Actor {
    const { actors } = this.cast;
    if (reference) return findByIdOrName(actors, reference, 'character', 'GET /v1/models');
    if (actors.length === 1) return actors[0]!;
    throw new OffbookError(
      'input',
      'This pack has several characters. Name one in "model", or in the path as /characters/ID.',
    );
  }

  play(
    actor: Actor,
    request: TurnRequest,
    shape: ReplyShape | undefined,
    { onGate, ...rest }: GameListener,
  ): Promise<GameReply> {
    const listener = { ...rest, onVerdict: (verdict: Verdict) => onGate?.(gateReportSchema.parse(verdict)) };
    return this.takeTurn(actor, request, rest.signal, async (speaker, turn) => {
      const shaped = shape && (await playShapedTurn(speaker, turn, shape, listener));
      const { verdict, ...played } = shaped ?? (await playTurn(speaker, turn, listener));
      return { ...played, gate: await this.record(actor, turn, verdict, shaped?.line ?? played.reply) };
    });
  }

  /** The gate's decision alone. */
  check(actor: Actor, request: TurnRequest, signal: AbortSignal): Promise<GateReport> {
    return this.takeTurn(actor, request, signal, async (speaker, turn) =>
      this.record(actor, turn, (await openTurn(speaker, turn, { signal, replies: false })).verdict, null),
    );
  }

  /** Makes the character's next reply start at once. */
  warm(actor: Actor, { history, game }: Pick<TurnRequest, 'history' | 'game'>, signal: AbortSignal): Promise<void> {
    return this.enqueue(signal, async () => {
      const { engine, character, tuning } = await this.cast.speakerFor(actor, { signal, priority: 'turn' });
      prepareForTurn({ engine, character, history, game, method: tuning.gate.method }).catch(() => undefined);
    });
  }

  /** Runs work when its turn comes, unless the client has gone by then. */
  async enqueue<Result>(signal: AbortSignal, work: (engine: Engine) => Promise<Result>): Promise<Result> {
    const { parallel, queue } = this.options;
    if (this.queue.pending + this.queue.size >= parallel + queue) {
      throw new OffbookError('busy', `The server is busy: ${queue} turns are waiting already. Try again in a moment.`);
    }
    const attempt = (): Promise<Result> => {
      const { engine } = this.cast;
      return work(engine).catch((error: unknown) => {
        // This turn may be half spoken, so only the next ones gain by it.
        if (!signal.aborted) this.cast.fallBack(error, engine);
        throw error;
      });
    };
    return this.queue.add(attempt, { signal });
  }

  private takeTurn<Result>(
    actor: Actor,
    request: TurnRequest,
    signal: AbortSignal,
    work: (speaker: Speaker, turn: Turn) => Promise<Result>,
  ): Promise<Result> {
    const turn = turnFrom({ ...request, context: this.context });
    // A client's "no limit" must leave room for the prompt.
    turn.sampling.maxTokens = Math.min(turn.sampling.maxTokens, Math.floor(this.context / 4));
    return this.enqueue(signal, async () =>
      work(await this.cast.speakerFor(actor, { signal, priority: 'turn' }), turn),
    );
  }

  private async record(
    { id, name }: Actor,
    { sampling, ...turn }: Turn,
    verdict: Verdict | null,
    reply: string | null,
  ): Promise<GateReport> {
    const gate = gateReportSchema.parse(verdict);
    const time = new Date().toISOString();
    await this.log?.add({
      time,
      pack: this.pack.id,
      character: { id, name },
      turn: turnSchema.parse({ ...turn, ...sampling }),
      gate,
      reply,
    });
    return gate;
  }
}
