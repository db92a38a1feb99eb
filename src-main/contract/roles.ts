import { z } from 'zod';
import { estimateSchema } from './evaluations';
import { tuningSchema } from './tunings';

export const promptsPerRole = 128;
export const strongestRole = 2;
/** Stands for a position: the mean over a prompt's own words. The paper measures only on the tokens after them. */
export const ownWords = 0;

export const roleNameSchema = z.string().trim().min(1, 'is empty').max(80);

export const roleSchema = z.object({
  name: roleNameSchema,
  /** The author's words on what the occupation is, for whoever writes its prompts. */
  description: z.string(),
  /** What somebody of this occupation would ask. An imported vector has none. */
  prompts: z.array(z.string()),
});
export type Role = z.infer<typeof roleSchema> & { id: string };

/** A direction, and how strongly it is added. */
export const candidateSchema = z.object({
  layer: z.number().int(),
  /** The token that it was measured on: -1 is the last before the reply. Or `ownWords`. */
  position: z.number().int(),
  coefficient: z.number().min(0).max(10),
});
export type Candidate = z.infer<typeof candidateSchema>;

export const grids = ['fast', 'reduced', 'full'] as const;
export type Grid = (typeof grids)[number];

/** Each change is in the share of right answers, on the same questions as `plain`. */
const categoryResultSchema = z.object({
  category: z.string(),
  questions: z.number(),
  /** A digest of the questions. */
  quiz: z.string(),
  plain: z.number(),
  added: estimateSchema,
  inChat: estimateSchema,
  ablated: estimateSchema,
  persona: estimateSchema,
});
export type CategoryResult = z.infer<typeof categoryResultSchema>;

export const searchSchema = z.object({
  grid: z.enum(grids),
  /** The category that the pick was made on. */
  category: z.string(),
  /** The validation questions, and the share of them that the plain model gets right. */
  questions: z.number(),
  plain: z.number(),
  /** Prompt tokens: those that the search put to the model, and the fewest that the full grid could. */
  tokens: z.object({ used: z.number(), grid: z.number() }),
  /** Best first. Each saw the first `questions` of the validation split; `gain` is over the plain model on those. */
  tried: z.array(
    candidateSchema.extend({ questions: z.number(), gain: z.number(), ablationGain: z.number().optional() }),
  ),
  pick: candidateSchema,
  /** What characters were getting, which is tested too. */
  inChat: candidateSchema,
  /** Whether adding the pick helped on validation, and ablating it did not. */
  qualified: z.boolean(),
  /** On the test split. */
  results: z.array(categoryResultSchema),
});
export type Search = z.infer<typeof searchSchema>;

export const scopeSchema = z.object({
  plain: z.string(),
  /** The pick comes first. `shows` is null where the judge failed its exam, or sees the role in the plain text too. */
  explanations: z.array(
    candidateSchema.extend({ text: z.string(), helpful: z.boolean(), shows: z.boolean().nullable() }),
  ),
  exam: z.object({ right: z.number(), total: z.number(), passed: z.boolean() }),
  judge: z.string(),
});
export type Scope = z.infer<typeof scopeSchema>;

export const roleVectorSchema = tuningSchema.pick({ id: true, model: true, inputs: true, vectors: true }).extend({
  /** The vectors are laid out as [position][layer][width]. */
  positions: z.array(z.number().int()).min(1),
  layers: z.array(z.number().int()).min(1),
  /** What a character gets at strength 1. An imported vector has no pick, and is added whole. */
  pick: candidateSchema.nullable(),
  /** What building chose, to go back to. */
  firstPick: candidateSchema.nullable(),
  search: searchSchema.optional(),
  scope: scopeSchema.optional(),
});
export type RoleVectorRecord = z.infer<typeof roleVectorSchema>;

export const roleViewSchema = roleSchema.extend({
  id: z.string(),
  /** On the model asked about. */
  vector: roleVectorSchema.extend({ stale: z.boolean() }).nullable(),
});
export type RoleView = z.infer<typeof roleViewSchema>;

export const roleStrengthSchema = z.number().min(0).max(strongestRole);

/** A character's roles, by their ids. */
export const mixSchema = z.array(z.object({ role: z.string().regex(/^[\w-]+$/), strength: roleStrengthSchema }));
export type Mix = z.infer<typeof mixSchema>;

export const roleAnalysisSchema = z.object({
  /** Cosines between the roles' directions at one layer. */
  similarity: z.object({ layer: z.number(), roles: z.array(z.string()), cosines: z.array(z.array(z.number())) }),
  /** Spearman's correlation of two models' relative changes, over the roles and categories that both have. */
  correlations: z.array(
    z.object({ models: z.tuple([z.string(), z.string()]), cells: z.number(), rho: estimateSchema }),
  ),
});
export type RoleAnalysis = z.infer<typeof roleAnalysisSchema>;
