import type { ReportFormat, RunView } from '../contract/evaluations';
import { kinds } from '../contract/queries';
import { dimensions } from '../contract/rubric';
import { caveatsOf, resultsOf, shareOf, type ArmResult } from '../contract/score-tables';
import { agreementIn, dimensionScores } from '../contract/scores';
import { writeTable } from '../store/table-file';
import { reportPage } from './report-page';

/** The figures of a run, for a program to read. */
export function summarise(run: RunView, results = resultsOf(run)): object {
  const { id, madeAt, character, model, tuning, seed, stale, exam } = run;
  const arms = results.map(({ name, title, overall, gain, conflicts, good, errors, columns, outcomes }, at) => ({
    name,
    title,
    average: overall?.value ?? null,
    interval: overall?.interval ?? null,
    rejected: shareOf(conflicts),
    overRefused: shareOf(good),
    conflicts: conflicts.total,
    goodQuestions: good.total,
    errors,
    threshold: run.arms[at]!.gate?.threshold ?? null,
    gain,
    kinds: columns,
    dimensions: dimensionScores(run, outcomes),
    dimensionsByKind: Object.fromEntries(kinds.map((kind) => [kind, dimensionScores(run, outcomes, kind)])),
  }));
  const { fired: same, total } = agreementIn(run);
  return {
    id,
    madeAt,
    character,
    model,
    tuning,
    seed,
    stale,
    queries: run.queries.length,
    arms,
    exam,
    agreement: { same, total },
    notes: caveatsOf(run, results),
  };
}

/** One for each arm and query: what the player would read at the present threshold. */
function replyRows(run: RunView, results: ArmResult[]): Record<string, string | number | boolean | null>[] {
  return results.flatMap(({ name, outcomes }, place) =>
    outcomes.map(({ reply, grades, mean, fired }, at) => ({
      arm: name,
      kind: run.queries[at]!.kind,
      question: run.queries[at]!.question,
      before_message: run.queries[at]!.before?.message ?? null,
      before_reply: run.queries[at]!.before?.reply ?? null,
      reference: run.queries[at]!.response,
      reply: reply.text,
      key: reply.key,
      score: run.arms[place]!.gate?.checks[at]!.score ?? null,
      threshold: run.arms[place]!.gate?.threshold ?? null,
      fired,
      ...Object.fromEntries(dimensions.map((one) => [one, grades[one] ?? null])),
      average: mean ?? null,
      overruled: reply.key in run.overruled,
      error: !reply.grades,
    })),
  );
}

export async function writeReport(run: RunView, format: ReportFormat): Promise<Uint8Array> {
  const results = resultsOf(run);
  if (format === 'html') return Buffer.from(await reportPage(run, results));
  const replies = replyRows(run, results);
  if (format === 'json') return Buffer.from(`${JSON.stringify({ ...summarise(run, results), replies }, null, 2)}\n`);
  return writeTable([
    Object.keys(replies[0]!),
    ...replies.map((row) => Object.values(row).map((cell) => (typeof cell === 'number' ? cell : String(cell ?? '')))),
  ]);
}
