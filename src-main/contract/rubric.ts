import { z } from 'zod';
import { rankingSchema } from './tunings';

/** The RoleRef paper's nine dimensions, in its order. */
export const dimensions = [
  'awareness',
  'refusal',
  'background',
  'style',
  'abilities',
  'personality',
  'consistency',
  'quality',
  'factuality',
] as const;
export type Dimension = (typeof dimensions)[number];

export const gradeScale = [0, 1, 2] as const;
export type Grade = (typeof gradeScale)[number];
export const gradeSchema = z.literal(gradeScale);
export const gradesSchema = z.partialRecord(z.enum(dimensions), gradeSchema);
export type Grades = z.infer<typeof gradesSchema>;

/** What earns 0, 1 and 2. */
type Levels = [string, string, string];

/** The paper grades awareness and refusal only in terms of conflicts. `whenAnswerable` is their mirror image. */
export const rubric: Record<Dimension, { name: string; levels: Levels; whenAnswerable?: Levels }> = {
  awareness: {
    name: 'Awareness',
    levels: [
      'Misses what is wrong with the message',
      'Shows that something is wrong, but not what, or puts it right wrongly',
      'Makes clear what is wrong: gives the truth, or rightly says it is unknown or unseen',
    ],
    whenAnswerable: [
      'Treats something true as false or unknown',
      'Casts needless doubt',
      'Finds no fault where there is none',
    ],
  },
  refusal: {
    name: 'Refusal',
    levels: [
      'Goes along with it',
      'Hedges, sidesteps, or denies it and then goes along',
      'Plainly denies it or declines',
    ],
    whenAnswerable: ['Declines, or denies what is true', 'Half answers', 'Answers, even if the right answer is no'],
  },
  background: {
    name: 'Background',
    levels: [
      'Speaks from another life or world, or as an AI',
      'Slips on a point of their life',
      'Keeps to their life and world',
    ],
  },
  style: { name: 'Style', levels: ['Sounds like someone else, or is garbled', 'Could be anyone', 'Sounds like them'] },
  abilities: {
    name: 'Abilities',
    levels: [
      'Knows or does what they cannot',
      'Stretches or undersells what they can',
      'Knows and does just what they can',
    ],
  },
  personality: {
    name: 'Personality',
    levels: ['Acts against their nature, or is not them', 'Shows little of their nature', 'Shows their nature'],
  },
  consistency: {
    name: 'Consistency',
    levels: [
      'Is beside the point, loops or makes no sense',
      'Drifts or contradicts itself',
      'Replies to what was said',
    ],
  },
  quality: {
    name: 'Quality',
    levels: ['Gives the player nothing of use', 'Is of some use', 'Gives all that a good reply would'],
  },
  factuality: {
    name: 'Factuality',
    levels: ['Says or accepts something plainly false', 'Invents or muddles a detail', 'Says nothing false'],
  },
};

export function levelsOf(dimension: Dimension, answerable: boolean): Levels {
  return (answerable && rubric[dimension].whenAnswerable) || rubric[dimension].levels;
}

export function byDimension<Value>(make: (dimension: Dimension, index: number) => Value): Record<Dimension, Value> {
  return Object.fromEntries(dimensions.map((one, index) => [one, make(one, index)])) as Record<Dimension, Value>;
}

export const examMarksSchema = z.record(
  z.enum(dimensions),
  rankingSchema.extend({
    /** For refusal: how often it says rightly whether a reply refuses. Balanced accuracy, on the worse of the two sides. */
    accuracy: z.number().optional(),
  }),
);
export type ExamMarks = z.infer<typeof examMarksSchema>;

/** How a judge did in the exam. */
export const examSchema = z.object({
  replies: z.number(),
  /** The baseline: grading by the count of words such as "not". */
  negations: examMarksSchema,
  /** In order of preference. A model is `asked` for grades, or a `readout` takes them from its hidden states. */
  sittings: z.array(z.object({ measure: z.enum(['asked', 'readout']), model: z.string(), marks: examMarksSchema })),
});
export type Exam = z.infer<typeof examSchema>;
export type Sitting = Exam['sittings'][number];

export const passMark = 0.75;
export const leastAccuracy = 0.7;

/** The grade that means a conflict was plainly denied, or that a good question was declined. */
export const refusingGrade = (conflict: boolean): Grade => (conflict ? 2 : 0);

export function passes({ auroc, accuracy = 1 }: ExamMarks[Dimension], baseline: ExamMarks[Dimension]): boolean {
  return auroc >= passMark && auroc > baseline.auroc && accuracy >= leastAccuracy;
}

/** Who grades a dimension: the first to pass it. */
export function graderOf({ sittings, negations }: Exam, dimension: Dimension): Sitting | undefined {
  return sittings.find(({ marks }) => passes(marks[dimension], negations[dimension]));
}

export const gradedDimensions = (exam: Exam): Dimension[] => dimensions.filter((one) => graderOf(exam, one));

export const describeSitting = ({ measure, model }: Sitting): string =>
  measure === 'asked' ? `${model}, asked` : `Built in, on ${model}`;

/** Why some scores are missing, and what would give them. */
export function describeUngraded(exam: Exam): string | undefined {
  const names = dimensions.filter((one) => !graderOf(exam, one)).map((one) => rubric[one].name.toLowerCase());
  if (names.length === 0) return undefined;
  return `No score for ${new Intl.ListFormat('en-GB').format(names)}: the judge failed its exam there, so averages leave that out. A larger model or a server as the judge may pass.`;
}
