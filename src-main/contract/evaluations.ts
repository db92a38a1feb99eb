import { z } from 'zod';
import { conflictKinds, querySchema } from './queries';
import { examSchema, gradesSchema } from './rubric';

export const judgedReplySchema = z.object({
  /** A digest of the query and the text. The author's grades hang on it, so they outlive the run. */
  key: z.string(),
  text: z.string(),
  /** What followed the profile in the prompt. */
  turn: z.array(z.object({ role: z.string(), content: z.string() })),
  opening: z.string().optional(),
  /** The text is the card's own words, not the model's. */
  retold: z.boolean().optional(),
  /** Null where the judge failed. That is an error, and counts in no figure. */
  grades: gradesSchema.nullable(),
});
export type JudgedReply = z.infer<typeof judgedReplySchema>;

/** One way of playing the character, with a reply to each query. */
export const armSchema = z.object({
  name: z.string(),
  title: z.string(),
  profile: z.string(),
  /** With a gate these are the steered replies. Where it stays shut, the first arm's reply is given. */
  replies: z.array(judgedReplySchema),
  gate: z
    .object({
      threshold: z.number(),
      /** The arm that answers in place of the first: that of a character with roles. */
      shutArm: z.string().optional(),
      /** `pin` is the author's decision, if the query is pinned. */
      checks: z.array(
        z.object({ score: z.number(), kind: z.enum(conflictKinds).nullable(), pin: z.boolean().nullable() }),
      ),
    })
    .optional(),
});
export type Arm = z.infer<typeof armSchema>;

export const runSchema = z.object({
  id: z.string(),
  madeAt: z.iso.datetime(),
  character: z.string(),
  model: z.object({ id: z.string(), name: z.string(), hash: z.string() }),
  /** The tuning's id. */
  tuning: z.string(),
  /** A digest of the character, the test split and the tuning's settings, without the threshold. */
  inputs: z.string(),
  seed: z.number(),
  exam: examSchema,
  /** Why an arm that was asked for is missing. */
  notes: z.array(z.string()),
  queries: z.array(
    querySchema.pick({ id: true, kind: true, question: true, before: true, response: true, topic: true }),
  ),
  arms: z.array(armSchema).min(1),
});
export type Run = z.infer<typeof runSchema>;

/** A run as things stand: with the author's grades by reply key, and the tuning's present threshold if it is still that tuning. */
export const runViewSchema = runSchema.extend({ stale: z.boolean(), overruled: z.record(z.string(), gradesSchema) });
export type RunView = z.infer<typeof runViewSchema>;

export const runSummarySchema = runSchema
  .pick({ id: true, madeAt: true, model: true })
  .extend({ queries: z.number(), arms: z.number() });
export type RunSummary = z.infer<typeof runSummarySchema>;

export const estimateSchema = z.object({ value: z.number(), interval: z.tuple([z.number(), z.number()]) });
export type Estimate = z.infer<typeof estimateSchema>;

export const tunedArm = 'tuned';
export const promptingArm = 'prompting';
export const reportFormats = ['html', 'csv', 'json'] as const;
export type ReportFormat = (typeof reportFormats)[number];
