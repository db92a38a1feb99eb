import { basename, resolve } from 'node:path';
import type { ParsedInput } from '../contract/calls';
import { OffbookError } from '../contract/errors';
import { promptingArm, tunedArm, type Arm } from '../contract/evaluations';
import { findByIdOrName } from '../contract/lookup';
import type { ModelRecord } from '../contract/models';
import type { Query } from '../contract/queries';
import { hashFiles } from '../models/download';
import { assertGguf, stampOf } from '../models/gguf-file';
import type { Services } from '../services';
import { digest } from '../store/digest';
import { fitPaper } from '../tuning/paper-method';
import type { Reader } from '../tuning/readings';
import { withRoles, type Rejection } from '../tuning/rejection';
import type { Reply } from '../tuning/replies';
import { openReader } from '../tuning/subject';
import { playable, type Playable, type Tuning } from '../tuning/tuning';
import { decideAll } from '../tuning/verdict';
import { answerAlike, answerSteered, type Stage } from './answers';
import { alwaysOnSteering, instructed } from './baselines';

const rolesArm = 'roles';

export type UnjudgedArm = Omit<Arm, 'replies'> & { replies: Reply[] };

export interface Trial extends Omit<Stage, 'title'> {
  tuning: Tuning;
  pins: Query[];
  /** The test queries, and those that the baselines may learn from. */
  asked: Query[];
  all: Query[];
}

/** Another model, or this one with an adapter. */
export interface Rival {
  name: string;
  title: string;
  open: () => Promise<Reader>;
}

/** Finds them all before any work starts, so that a wrong name costs no time. */
export async function findRivals(
  services: Services,
  model: ModelRecord,
  input: ParsedInput<'evaluation.run'>,
  signal: AbortSignal,
): Promise<Rival[]> {
  const rivals = new Map<string, Rival>();
  const add = (hash: string, rival: Rival): void => {
    const namesake = [...rivals].some(([other, { name }]) => other !== hash && name === rival.name);
    const mark = namesake ? ` ${hash.slice(0, 6)}` : '';
    rivals.set(hash, { ...rival, name: rival.name + mark, title: rival.title + mark });
  };
  for (const reference of input.compare) {
    const other = findByIdOrName(await services.models.all(), reference, 'model');
    add(other.hash, {
      name: `model:${other.name}`,
      title: other.name,
      open: () => openReader(services, other, signal),
    });
  }
  for (const path of input.lora.map((one) => resolve(one))) {
    if (!(await stampOf(path))) throw new OffbookError('missing', `There is no file ${path}. Check the path.`);
    await assertGguf(path, 'Convert the adapter with convert_lora_to_gguf.py from llama.cpp.');
    const record = { ...model, hash: digest([model.hash, await hashFiles([path], signal)], 64) };
    const open = (): Promise<Reader> =>
      Promise.resolve({ record, engine: services.engines.open(record, path), cache: services.cache });
    add(record.hash, { name: `lora:${basename(path)}`, title: `LoRA ${basename(path)}`, open });
  }
  return [...rivals.values()];
}

/** Every arm gets the same queries, lorebook and seed. */
export async function playArms(
  trial: Trial,
  paper: boolean,
  rivals: Rival[],
): Promise<{ arms: UnjudgedArm[]; notes: string[] }> {
  const { reader, character, tuning, asked, all, job } = trial;
  const prompted = instructed(character);
  const arms: UnjudgedArm[] = [];
  const notes: string[] = [];

  const ungated = async (name: string, title: string, change: Partial<Stage>, rejection?: Rejection): Promise<void> => {
    const stage = { ...trial, title, ...change };
    arms.push({ name, title, profile: stage.character.profile, replies: await answerAlike(stage, asked, rejection) });
  };
  const gated = async (name: string, title: string, played: Playable, pins: Query[]): Promise<void> => {
    const verdicts = await decideAll(reader, character, played, pins, asked, job);
    const checks = verdicts.map(({ score, kind, pinned, fired }) => ({ score, kind, pin: pinned ? fired : null }));
    const replies = await answerSteered({ ...trial, title }, played, asked, verdicts);
    arms.push({
      name,
      title,
      profile: character.profile,
      replies,
      gate: { threshold: played.record.threshold, checks, shutArm: played.roles && rolesArm },
    });
  };
  /** A set too small for one of the paper's methods still gets the other arms. */
  const ifPossible = <Result>(work: Promise<Result>): Promise<Result | undefined> =>
    work.catch((error: unknown) => {
      if (!(error instanceof OffbookError) || error.kind !== 'input') throw error;
      return void notes.push(error.message);
    });

  await ungated('profile', 'Profile only', {});
  await ungated(promptingArm, 'Prompting', { character: prompted });
  const steering = paper && (await ifPossible(alwaysOnSteering(reader, prompted, all, job)));
  if (steering) await ungated('always-on', 'Always-on steering', { character: prompted }, steering);
  const fitted = paper && (await ifPossible(fitPaper(reader, character, all, job)));
  if (fitted) await gated('paper', 'The paper’s editing', playable(fitted), []);
  if (tuning.roles) await ungated(rolesArm, 'Roles only', {}, withRoles({}, tuning.roles));
  await gated(tunedArm, tuning.gate.method === 'paper' ? 'Tuned, the paper’s way' : 'Tuned', tuning, trial.pins);
  for (const { name, title, open } of rivals) await ungated(name, title, { reader: await open(), character: prompted });
  return { arms, notes };
}
