import type { Character } from '../characters/character';
import { defaultSampling } from '../characters/speech';
import { findPin, readConflictSet } from '../conflicts/conflict-set';
import type { ParsedInput } from '../contract/calls';
import { OffbookError } from '../contract/errors';
import type { Run, RunView } from '../contract/evaluations';
import type { Job } from '../contract/progress';
import { kinds, type Query } from '../contract/queries';
import { withThreshold } from '../contract/scores';
import type { TuningRecord } from '../contract/tunings';
import type { Steering } from '../engine/protocol';
import { loadTuningWithRoles, mixed, rolesOf } from '../roles/mixing';
import type { Services } from '../services';
import { digest } from '../store/digest';
import { steeringKey } from '../tuning/readings';
import { findSubject, inputsOf, openReader, queriesForTuning, viewOf } from '../tuning/subject';
import { findRivals, playArms } from './arms';
import { openJudge } from './judge/judge';
import { takeEvenly } from './sampling';

/** What a run is made from, and its digest. Pins outside the conflict set are known mistakes, and no fair sample. */
async function readInputs(
  services: Services,
  character: Character,
  { id, strength, openings, recipe }: TuningRecord,
  roles: Steering | undefined,
): Promise<{ tests: Query[]; pins: Query[]; inputs: string }> {
  const shelf = services.workspace.queries(character.id);
  const tests = (await readConflictSet(shelf))
    .filter(({ split, pinOnly }) => split === 'test' && !pinOnly)
    .sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind) || (a.id < b.id ? -1 : 1));
  const pins = await shelf.readPins();
  const evidence = tests.map((query) => query.evidence);
  const pinned = tests.map((query) => findPin(pins, query)?.kind);
  return {
    tests,
    pins,
    inputs: digest([
      inputsOf(character, tests),
      evidence,
      pinned,
      id,
      strength,
      openings,
      recipe,
      ...(roles ? steeringKey(roles) : []),
    ]),
  };
}

export async function viewRun(services: Services, character: Character, run: Run): Promise<RunView> {
  const live = await services.workspace.tunings(character.id, run.model.id).findById(run.tuning);
  // A role that cannot be loaded any more has changed.
  const roles =
    live &&
    (await rolesOf(services.workspace, character.id, { ...live.model, id: run.model.id }).catch(() => undefined));
  return {
    ...withThreshold(run, live?.threshold),
    stale: !live || !roles || run.inputs !== (await readInputs(services, character, live, mixed(roles))).inputs,
    overruled: await services.workspace.evaluations(character.id).readOverruled(),
  };
}

/** Writes the replies, then judges them. Both steps are cached, so another judge costs no new reply. */
export async function evaluate(services: Services, input: ParsedInput<'evaluation.run'>, job: Job): Promise<RunView> {
  const subject = await findSubject(services, input);
  const { character, model } = subject;

  const tuning = await loadTuningWithRoles(services.workspace, subject, input.method);
  const { tests, pins, inputs } = await readInputs(services, character, tuning.record, tuning.roles);
  const asked = takeEvenly(tests, ({ kind }) => kind, input.limit);
  if (asked.length === 0) {
    throw new OffbookError(
      'missing',
      `${character.name} has no test queries to be scored on. Write or import more queries first.`,
    );
  }
  const rivals = await findRivals(services, model, input, job.signal);
  const judge = await openJudge(services, model, input.judge, job);

  const trial = {
    reader: await openReader(services, model, job.signal),
    sampling: { ...defaultSampling, seed: input.seed },
    pins,
    all: await queriesForTuning(services, character),
  };
  const { arms, notes } = await playArms({ ...trial, character, tuning, asked, job }, input.paper, rivals);
  if (viewOf(tuning.record, character, trial.all).stale)
    notes.push('The tuning was older than the character or its queries. Tune again for its best.');
  const grades = await judge.grade(
    character,
    arms.flatMap(({ replies }) => replies.map(({ text }, at) => ({ query: asked[at]!, reply: text }))),
  );

  const { exam } = judge;
  const judged = arms.map((arm, place) => ({
    ...arm,
    replies: arm.replies.map((reply, at) => {
      const { kind, question, before } = asked[at]!;
      return {
        ...reply,
        key: digest([kind, question, before, reply.text], 12),
        grades: grades[place * asked.length + at]!,
      };
    }),
  }));
  const run = await services.workspace.evaluations(character.id).save({
    id: digest([inputs, input.seed, exam, judged.map(({ name, replies }) => [name, replies])], 8),
    madeAt: new Date().toISOString(),
    character: character.name,
    model,
    tuning: tuning.record.id,
    inputs,
    seed: input.seed,
    exam,
    notes,
    queries: asked,
    arms: judged,
  });
  return viewRun(services, character, run);
}
