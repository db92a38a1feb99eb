import { OffbookError } from '../contract/errors';
import { groupBy } from '../contract/group-by';
import { fold } from '../contract/lookup';
import { digest } from '../store/digest';
import { categoryNamed } from './categories';
import type { Question } from './quiz-file';

export interface QuizSplits {
  category: string;
  /** Of that category alone. */
  validation: Question[];
  /** A list for each category. */
  tests: Question[][];
}

export const wholeQuiz = 'all';
const fewestQuestions = 18;

/** People tend to put the right option first. A direction that only favours a letter would then seem to help. */
function evenOut(questions: Question[]): Question[] {
  const commonest = groupBy(questions, ({ answer }) => String(answer)).reduce(
    (most, { length }) => Math.max(most, length),
    0,
  );
  const byChance = questions.reduce((sum, { options }) => sum + 1 / options.length, 0);
  if (commonest <= byChance + questions.length / 4) return questions;
  return questions.map(({ options, answer, ...rest }, index) => {
    const place = index % options.length;
    return { ...rest, options: options.with(place, options[answer]!).with(answer, options[place]!), answer: place };
  });
}

/** Halves questions the same way whatever their order in the file. Twins that differ only in their options stay together. */
function halve(questions: Question[]): [validation: Question[], test: Question[]] {
  const shuffled = questions.map((question) => ({
    question,
    place: digest(fold(question.text)),
    tie: digest(question.options),
  }));
  shuffled.sort((a, b) => (a.place + a.tie < b.place + b.tie ? -1 : 1));
  const halves: [Question[], Question[]] = [[], []];
  for (const twins of groupBy(shuffled, ({ place }) => place)) {
    // MMLU has many different questions that all read "Which of the following is true?".
    const parts = twins.length > 4 ? twins.map((one) => [one]) : [twins];
    for (const part of parts)
      halves[Number(halves[1].length < halves[0].length)]!.push(...part.map(({ question }) => question));
  }
  return [evenOut(halves[0]), evenOut(halves[1])];
}

/** `asked` is the author's choice of category, and `usual` the paper's for this role. With neither, all count as one. */
export function splitQuiz(
  quiz: Question[],
  { asked, usual }: { asked?: string; usual?: string },
  limits: { questions: number; limit: number },
): QuizSplits {
  const names = [...new Set(quiz.map(({ category }) => category))].sort();
  const category = asked
    ? categoryNamed(asked)
    : (names.find((name) => name === usual || names.length === 1) ?? wholeQuiz);
  if (category !== wholeQuiz && !names.includes(category)) {
    throw new OffbookError(
      'input',
      `The quiz has no category "${asked}". Use one of ${[...names, wholeQuiz].join(', ')}.`,
    );
  }
  const sorted = category === wholeQuiz ? quiz.map((question) => ({ ...question, category })) : quiz;
  const own = sorted.filter((question) => question.category === category);
  const [validation, test] = halve(own);
  if (own.length < fewestQuestions) {
    throw new OffbookError(
      'input',
      `The quiz has ${own.length} questions in "${category}", too few to choose on some and test on others. Give at least ${fewestQuestions}.`,
    );
  }
  const others = groupBy(
    sorted.filter((question) => question.category !== category),
    (question) => question.category,
  ).map((group) => halve(group)[1]);
  const tests = [test, ...others]
    .filter(({ length }) => length > 0)
    .map((questions) => questions.slice(0, limits.limit));
  return {
    category,
    validation: validation.slice(0, limits.questions),
    tests: tests.sort((a, b) => (a[0]!.category < b[0]!.category ? -1 : 1)),
  };
}
