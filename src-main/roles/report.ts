import type { Estimate } from '../contract/evaluations';
import { startStage, type Job } from '../contract/progress';
import type { Candidate, CategoryResult } from '../contract/roles';
import { digest } from '../store/digest';
import { additionOf, directionAt, type Directions } from './directions';
import type { ExamRoom, Mark } from './exam-room';
import type { Question } from './quiz-file';

/** The change in the share of right answers, with Agresti and Min's 95% interval for paired shares. */
export function changeFrom(before: Mark[], after: Mark[]): Estimate {
  const count = (sign: number): number =>
    after.filter(({ right }, index) => right - before[index]!.right === sign).length;
  const [gained, lost, size] = [count(1), count(-1), before.length + 2];
  const margin = (1.96 * Math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / size)) / size;
  const centre = (gained - lost) / size;
  return {
    value: (gained - lost) / before.length,
    interval: [Math.max(-1, centre - margin), Math.min(1, centre + margin)],
  };
}

/** Plain; with the pick added and ablated; with what characters get; and with a persona prompt instead. */
export async function reportOnTest(
  room: ExamRoom,
  role: string,
  directions: Directions,
  { pick, inChat }: Record<'pick' | 'inChat', Candidate>,
  tests: Question[][],
  job: Job,
): Promise<CategoryResult[]> {
  const advance = startStage(job, 'Testing the pick on other questions', 5 * tests.flat().length);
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
      quiz: digest(questions, 8),
      plain: plain.filter(({ right }) => right).length / questions.length,
      added: changeFrom(plain, await sit(sheet, { steering: additionOf(directions, pick) })),
      inChat: changeFrom(plain, await sit(sheet, { steering: additionOf(directions, inChat) })),
      ablated: changeFrom(plain, await sit(sheet, { ablation: directionAt(directions, pick) })),
      persona: changeFrom(plain, await sit(persona, {})),
    });
  }
  return results;
}
