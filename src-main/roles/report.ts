import { estimate } from '../contract/estimate';
import type { Estimate } from '../contract/evaluations';
import { startStage, type Job } from '../contract/progress';
import type { Candidate, CategoryResult } from '../contract/roles';
import { additionOf, directionAt, type Directions } from './directions';
import type { ExamRoom, Mark } from './exam-room';
import type { Question } from './quiz-file';

/** The change in the share of right answers. Its interval is paired, question by question. */
export function changeFrom(before: Mark[], after: Mark[]): Estimate {
  const questions = before.map((_, topic) => ({ stratum: 0, topic }));
  return estimate(questions, (_, index) => after[index]!.right - before[index]!.right, [-1, 1])!;
}

/** Plain, with the vector added, with its direction ablated, and with a persona prompt in its place. */
export async function reportOnTest(
  room: ExamRoom,
  role: string,
  directions: Directions,
  pick: Candidate,
  tests: Question[][],
  job: Job,
): Promise<CategoryResult[]> {
  const advance = startStage(job, 'Testing the pick on other questions', 4 * tests.flat().length);
  const results: CategoryResult[] = [];
  let done = 0;
  for (const questions of tests) {
    const sheet = await room.print(questions);
    const sit: ExamRoom['sit'] = (...input) => room.sit(...input).finally(() => advance((done += questions.length)));
    const plain = await sit(sheet, {});
    const persona = await room.print(questions, `You are ${/^[aeiou]/i.test(role) ? 'an' : 'a'} ${role}.`);
    results.push({
      category: questions[0]!.category,
      questions: questions.length,
      plain: plain.filter(({ right }) => right).length / questions.length,
      added: changeFrom(plain, await sit(sheet, { steering: additionOf(directions, pick) })),
      ablated: changeFrom(plain, await sit(sheet, { ablation: directionAt(directions, pick) })),
      persona: changeFrom(plain, await sit(persona, {})),
    });
  }
  return results;
}
