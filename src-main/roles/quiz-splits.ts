import { OffbookError } from '../contract/errors';
import { groupBy } from '../contract/group-by';
import { fold } from '../contract/lookup';
import { takeEvenly } from '../evaluation/sampling';
import { digest } from '../store/digest';
import { categoryNamed, isPaperCategory } from './categories';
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
const refersToOthers = /\b(?:above|below|[Bb]oth|[Nn]either|[A-H],? (?:and|or|&) [A-H])\b/;

/** People tend to put the right option first. A direction that only favours a letter would then seem to help. */
function evenOut(questions: Question[]): Question[] {
  const commonest = groupBy(questions, ({ answer }) => String(answer)).reduce(
    (most, { length }) => Math.max(most, length),
    0,
  );
  const byChance = questions.reduce((sum, { options }) => sum + 1 / options.length, 0);
  // MMLU leans a little to D, and is left as the paper has it.
  const slack = isPaperCategory(questions[0]?.category ?? '') ? questions.length / 4 : Math.sqrt(questions.length);
  if (commonest <= byChance + slack) return questions;
  return questions.map(({ options, answer, ...rest }, index) => {
    const place = options.some((option) => refersToOthers.test(option)) ? answer : index % options.length;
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

/** `asked` is the author's choice of category, and `usual` the paper's for this role. With neither, it chooses on all alike. */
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
  const halves = new Map(
    groupBy(quiz, (question) => question.category).map((group) => [group[0]!.category, halve(group)]),
  );
  const pooled = (half: 0 | 1): Question[] =>
    takeEvenly(
      [...halves.values()].flatMap((both) => both[half]),
      (question) => question.category,
      limits.questions,
    )
      .sort((a, b) => (digest(a) < digest(b) ? -1 : 1))
      .map((question) => ({ ...question, category }));
  const [validation, test] = halves.get(category) ?? [pooled(0), pooled(1)];
  const count = quiz.filter((question) => category === wholeQuiz || question.category === category).length;
  if (count < fewestQuestions || test.length < fewestQuestions / 3) {
    throw new OffbookError(
      'input',
      `The quiz has too few questions in "${category}" to choose on some and test on others. Give at least ${fewestQuestions}, in few categories.`,
    );
  }
  const others = [...halves].flatMap(([name, both]) =>
    name === category || both[1].length === 0 ? [] : [both[1].slice(0, limits.limit)],
  );
  const tests = [test.slice(0, limits.questions), ...others].sort((a, b) => (a[0]!.category < b[0]!.category ? -1 : 1));
  return { category, validation: validation.slice(0, limits.questions), tests };
}
