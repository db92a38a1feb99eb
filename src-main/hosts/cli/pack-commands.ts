import { resolve } from 'node:path';
import type { CallInput } from '../../contract/calls';
import { OffbookError } from '../../contract/errors';
import { vectorFormats } from '../../contract/pack-calls';
import { describeBytes, type Platform } from '../../contract/packs';
import { upload } from '../../store/input-files';
import { describeVerdict } from './describe';
import { warnIfStale } from './inputs';
import { formatOf, saveFile } from './saving';
import type { Session } from './session';

type OfTuning = Omit<CallInput<'tuning.find'>, 'character'>;

export async function exportPack(
  { call, print }: Session,
  [characters]: [string[]],
  options: OfTuning & { to: string; runtime?: string[]; withModel?: boolean },
): Promise<void> {
  const runtimes = options.runtime?.flatMap((names) => names.toLowerCase().split(',')) as Platform[] | undefined;
  const report = await call('packs.export', { ...options, characters, runtimes, folder: resolve(options.to) });
  const { model, context, cache, total } = report.memory;
  print(
    report,
    [
      `Wrote pack ${report.id} to ${report.folder}`,
      ...report.characters.map(({ id, name }) => `  ${id}  ${name}`),
      ...report.parts.map(({ name, bytes }) => `${name}: ${describeBytes(bytes)}`),
      ...(options.withModel
        ? []
        : [`The model (${describeBytes(model)}) is not included. Players need it: add --with-model.`]),
      `Memory: up to ${describeBytes(total)}, of which the model is ${describeBytes(model)}, the context ${describeBytes(context)} and the cache ${describeBytes(cache)}.`,
      'Try it with "offbook serve". The kits folder has a page for each engine.',
    ].join('\n'),
  );
}

export async function importPack({ call, print }: Session, [folder]: [string]): Promise<void> {
  const result = await call('packs.import', { folder: resolve(folder) });
  const missing = result.model.id ? [] : [`To play them, add ${result.model.name} with "offbook model add".`];
  print(result, [...result.characters.map(({ id, name }) => `${name} (${id})`), ...missing].join('\n'));
}

export async function replayLog(
  session: Session,
  [character]: [string],
  options: OfTuning & { file: string; line?: number },
): Promise<void> {
  const { call, print } = session;
  const all = await call('logs.read', { character, file: await upload(options.file) });
  const chosen = all.filter(({ line }) => line === (options.line ?? line));
  if (chosen.length === 0)
    throw new OffbookError('input', `Line ${options.line} is no turn of this character. Leave out --line to see them.`);
  await warnIfStale(session, { ...options, character });
  const rows = [];
  const texts = [];
  for (const { line, turn, gate, reply } of chosen) {
    const now = await call('chat.turn', { ...options, ...turn, character });
    rows.push({ line, message: turn.message, logged: { reply, ...gate }, now: { reply: now.reply, ...now.verdict } });
    texts.push(
      `Line ${line}: ${turn.message}\n  logged [${describeVerdict(gate)}] ${reply ?? ''}\n  now    [${describeVerdict(now.verdict!)}] ${now.reply}`,
    );
  }
  print(rows, `${texts.join('\n')}\nTo fix a decision, use "offbook pin add".`);
}

export async function exportVector(
  session: Session,
  [character]: [string],
  options: Omit<CallInput<'vectors.export'>, 'character'> & { to: string },
): Promise<void> {
  await warnIfStale(session, { ...options, character });
  const file = await session.call('vectors.export', {
    ...options,
    character,
    format: formatOf(options.to, vectorFormats),
  });
  await saveFile(session, options.to, file);
  console.error('This vector is always on: it has no gate, so it steers good questions too.');
}

export async function importVector(
  { call, print }: Session,
  [character, path]: [string, string],
  options: OfTuning,
): Promise<void> {
  const { id, directionLayers: layers } = await call('vectors.import', {
    ...options,
    character,
    file: await upload(path),
  });
  print(
    { id, layers },
    `Rejections now add ${path} on ${layers.length} layers, at strength 1. Tuning again brings back Offbook's own direction.`,
  );
}
