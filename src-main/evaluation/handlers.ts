import { openCharacter } from '../characters/library';
import { readConflictSet } from '../conflicts/conflict-set';
import { OffbookError } from '../contract/errors';
import type { Run } from '../contract/evaluations';
import type { Character } from '../characters/character';
import { findByIdOrName } from '../contract/lookup';
import { withThreshold } from '../contract/scores';
import type { Handlers, Services } from '../services';
import type { EvaluationShelf } from '../store/evaluation-shelf';
import { fileOf } from '../store/input-files';
import { measureAbility } from './ability';
import { analyse } from './analysis';
import { trainingFile } from './baselines';
import { openJudge } from './judge/judge';
import { writeReport } from './reports';
import { evaluate, viewRun } from './run';

async function findRun(
  { workspace }: Services,
  input: { character: string; run: string },
): Promise<{ character: Character; shelf: EvaluationShelf; run: Run }> {
  const character = await openCharacter(workspace, input.character);
  const shelf = workspace.evaluations(character.id);
  const run = await shelf.read(input.run);
  if (run) return { character, shelf, run };
  throw new OffbookError(
    'missing',
    `${character.name} has no run "${input.run}". See "offbook scores list" for the ids.`,
  );
}

export const evaluationHandlers = {
  'evaluation.run': evaluate,
  'evaluation.ability': measureAbility,
  'evaluation.analyse': analyse,

  async 'evaluation.list'({ workspace }, { character }) {
    return workspace.evaluations((await openCharacter(workspace, character)).id).list();
  },

  async 'evaluation.read'(services, input) {
    const { character, run } = await findRun(services, input);
    return viewRun(services, character, run);
  },

  async 'evaluation.delete'(services, input) {
    const { shelf, run } = await findRun(services, input);
    await shelf.delete(run);
    return null;
  },

  async 'evaluation.overrule'(services, { reply: key, grades, ...input }) {
    const { shelf, run } = await findRun(services, input);
    for (const { replies } of run.arms) {
      const at = replies.findIndex((reply) => reply.key === key);
      if (at < 0) continue;
      await shelf.overrule({ key, question: run.queries[at]!.question, reply: replies[at]!.text, grades });
      return null;
    }
    throw new OffbookError('missing', `Run ${run.id} has no reply "${key}". Its CSV export lists them.`);
  },

  async 'evaluation.export'(services, { format, threshold, ...input }) {
    const { character, run } = await findRun(services, input);
    return fileOf(
      `${character.name} scores.${format}`,
      await writeReport(withThreshold(await viewRun(services, character, run), threshold), format),
    );
  },

  async 'evaluation.trainingFile'({ workspace }, input) {
    const character = await openCharacter(workspace, input.character);
    const queries = await readConflictSet(workspace.queries(character.id));
    return fileOf(`${character.name} training.jsonl`, Buffer.from(trainingFile(character, queries)));
  },

  async 'judge.exam'(services, { model, judge }, job) {
    return (await openJudge(services, findByIdOrName(await services.models.all(), model, 'model'), judge, job)).exam;
  },
} satisfies Partial<Handlers>;
