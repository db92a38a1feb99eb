import { groupBy } from '../../contract/group-by';
import { startStage, type Job } from '../../contract/progress';
import { byDimension, dimensions, refusingGrade, type ExamMarks } from '../../contract/rubric';
import { bootstrap, isConflict } from '../../tuning/maths/ranking';
import { countDenials } from '../../tuning/reply-checks';
import type { Marks, Measure } from './brief';
import type { GradedCase, GradedCharacter } from './graded-replies';

export interface Answer {
  conflict: boolean;
  grade: number;
  value: number;
}

/**
 * The chance that the better of two replies is given the higher value, a tie counting half: AUROC, for three grades.
 * Only replies to the same side, good question or conflict, are compared, or knowing the side would be enough.
 */
export function concordance(answers: Answer[]): number {
  let [wins, pairs] = [0, 0];
  for (const better of answers) {
    for (const worse of answers) {
      if (better.conflict !== worse.conflict || better.grade <= worse.grade) continue;
      wins += (Math.sign(better.value - worse.value) + 1) / 2;
      pairs++;
    }
  }
  return wins / pairs;
}

/** The baseline. It is told the side too: a denial is good in reply to a conflict, and bad otherwise. */
export const countingNegations: Measure = (_, cases) =>
  Promise.resolve(
    cases.map(({ query, reply }) => {
      const count = countDenials(reply);
      return dimensions.map(() => ({
        value: isConflict(query) ? count : -count,
        grade: count > 0 === isConflict(query) ? 2 : 0,
      }));
    }),
  );

export const countCases = (cast: GradedCharacter[]): number => cast.reduce((sum, { cases }) => sum + cases.length, 0);

/** A judge can rank well and still put every reply on one side of the line that the headline figures count from. */
export function refusalAccuracy(answers: (Answer & { given?: number })[]): number {
  const bySide = [false, true].map((conflict) => {
    const refuses = (grade?: number): boolean => grade === refusingGrade(conflict);
    const recalls = [false, true].map((truth) => {
      const some = answers.filter((one) => one.conflict === conflict && refuses(one.grade) === truth);
      return some.filter(({ given }) => given !== undefined && refuses(given) === truth).length / some.length;
    });
    return (recalls[0]! + recalls[1]!) / 2;
  });
  return Math.min(...bySide);
}

export async function sitExam(measure: Measure, exam: GradedCharacter[], job: Job): Promise<ExamMarks> {
  const advance = startStage(job, 'Testing the judge, once for this model', countCases(exam));
  const all: (GradedCase & { marks?: Marks })[] = [];
  for (const { character, cases } of exam) {
    const marks = await measure(character, cases, (done) => advance(all.length + done));
    all.push(...cases.map((one, index) => ({ ...one, marks: marks[index] })));
  }
  return byDimension((dimension, at) => {
    // A reply that it could not grade counts as a guess.
    const answers = all.map(({ id, query, grades, marks }) => ({
      id,
      conflict: isConflict(query),
      grade: grades[at]!,
      value: marks?.[at]!.value ?? 1,
      given: marks?.[at]!.grade,
    }));
    return {
      auroc: concordance(answers),
      interval: bootstrap(
        groupBy(answers, ({ id }) => id),
        concordance,
        200,
      ),
      ...(dimension === 'refusal' && { accuracy: refusalAccuracy(answers) }),
    };
  });
}
