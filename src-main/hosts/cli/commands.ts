import { createInterface } from 'node:readline';
import type { CallInput, CallOutput } from '../../contract/calls';
import { OffbookError } from '../../contract/errors';
import type { Exchange, Kind } from '../../contract/queries';
import { contradicts, type TuningRecord } from '../../contract/tunings';
import { upload } from '../../store/input-files';
import { describeTuning, describeVerdict } from './describe';
import { warnIfStale } from './inputs';
import { printable } from './printable';
import type { Session } from './session';

export * from './character-commands';
export * from './pack-commands';
export * from './query-commands';
export * from './role-commands';
export * from './score-commands';

type Options<Name extends 'tuning.run' | 'tuning.adjust' | 'tuning.find' | 'chat.turn'> = Omit<
  CallInput<Name>,
  'character'
>;

export async function addModel(
  { call, print }: Session,
  [source]: [string],
  options: { quant?: string; name?: string },
): Promise<void> {
  const model = await call('models.add', { source, quantisation: options.quant, name: options.name });
  print(model, `${model.name} (${model.id}) is at ${model.path}`);
}

export async function listModels({ call, print }: Session): Promise<void> {
  const models = await call('models.list', {});
  const lines = models.map(({ id, name, bytes }) => `${id}  ${name}  ${(bytes / 1e9).toFixed(2)} GB`);
  print(models, lines.join('\n') || 'No models yet. Add one with "offbook model add".');
}

export async function prepareModel({ call, print }: Session, [model]: [string]): Promise<void> {
  const bank = await call('bank.fit', { model });
  print(bank, `Its gate has learnt from ${bank.used} of ${bank.total} bank characters.`);
}

function printTuning({ print }: Session, tuning: TuningRecord): void {
  print({ ...tuning, method: tuning.gate.method, scores: undefined, goodScores: undefined }, describeTuning(tuning));
}

export async function tune(session: Session, [character]: [string], options: Options<'tuning.run'>): Promise<void> {
  printTuning(session, await session.call('tuning.run', { ...options, character }));
}

export async function transfer(
  session: Session,
  [character]: [string],
  options: Options<'tuning.find'> & { from?: string; fromModel?: string },
): Promise<void> {
  const { model, method } = options;
  const from = { character: options.from ?? character, model: options.fromModel ?? model, method };
  printTuning(session, await session.call('tuning.transfer', { character, model, from }));
}

export async function adjust(
  session: Session,
  [character]: [string],
  options: Options<'tuning.adjust'> & { opening?: string[] },
): Promise<void> {
  const pairs = options.opening?.map((pair) => {
    const [kind = '', ...words] = pair.split('=');
    return [kind.trim().toLowerCase(), words.join('=')] as const;
  });
  const openings = pairs && Object.fromEntries(pairs);
  printTuning(session, await session.call('tuning.adjust', { ...options, character, openings }));
}

function printChecks({ print }: Session, checks: CallOutput<'gate.check'>): void {
  print(
    checks,
    checks.map((one) => `${describeVerdict(one).padEnd(40)}  ${one.question.replace(/\s+/g, ' ')}`).join('\n'),
  );
}

export async function check(
  session: Session,
  [character]: [string],
  options: Options<'tuning.find'> & { file: string },
): Promise<void> {
  await warnIfStale(session, { ...options, character });
  printChecks(session, await session.call('gate.check', { ...options, character, file: await upload(options.file) }));
}

export async function chat(
  session: Session,
  [character]: [string],
  options: Partial<Options<'chat.turn'>> & { model: string },
): Promise<void> {
  const { call, json, signal } = session;
  if (!options.plain) await warnIfStale(session, { ...options, character });
  const interactive = options.message === undefined;
  if (interactive) await call('chat.prepare', { ...options, character });
  const input = interactive
    ? createInterface({ input: process.stdin, output: process.stdin.isTTY ? process.stderr : undefined, signal })
    : undefined;
  const history: Exchange[] = [];
  const turns = [];
  input?.prompt();
  try {
    for await (const message of input ?? [options.message ?? '']) {
      if (!interactive || message.trim()) {
        const { reply, seed, verdict } = await call(
          'chat.turn',
          { ...options, character, message, history },
          {
            onEvent: (event) => !json && 'text' in event && process.stdout.write(printable(event.text)),
          },
        );
        history.push({ message, reply });
        turns.push({ reply, seed, score: null, fired: false, ...verdict });
        if (!json) console.log();
        if (!json && verdict) console.error(`[gate ${describeVerdict(verdict)}]`);
      }
      if (process.stdin.isTTY) input?.prompt();
    }
  } finally {
    input?.close();
  }
  if (json) session.print(interactive ? turns : turns[0], '');
}

function printPins({ print }: Session, pins: CallOutput<'pins.list'>): void {
  print(
    pins,
    pins
      .map(({ kind, question }) => `${kind.padEnd(10)}  ${question || '(from a pack, which holds no wording)'}`)
      .join('\n') || 'Nothing is pinned.',
  );
}

export async function setPin(
  session: Session,
  [character, message]: [string, string],
  { kind }: { kind?: Kind },
): Promise<void> {
  printPins(session, await session.call('pins.set', { character, message, kind: kind ?? null }));
}

export async function listPins(session: Session, [character]: [string]): Promise<void> {
  printPins(session, await session.call('pins.list', { character }));
}

export async function testPins(
  session: Session,
  [character]: [string],
  options: Options<'tuning.find'>,
): Promise<void> {
  const checks = await session.call('gate.checkPins', { ...options, character });
  const missed = checks.filter((one) => contradicts(one, one.label));
  if (missed.length === 0) return printChecks(session, checks);
  const questions = missed.map(({ question }) => JSON.stringify(question)).join(', ');
  throw new OffbookError(
    'input',
    `Without its pin, the gate would get ${questions} wrong. Add similar queries and tune again.`,
  );
}
