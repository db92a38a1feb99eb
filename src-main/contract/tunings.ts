import { z } from 'zod';
import { conflictKinds, kindSchema, splitSchema, type Kind } from './queries';

/**
 * `full` reads the message behind the last exchange alone, so a long chat cannot move its scores. `single-pass` is
 * the same probe, read off the reply's own prompt at no extra cost. `paper` is RoleRef's method.
 */
export const methods = ['full', 'single-pass', 'paper'] as const;
export const methodSchema = z.enum(methods);
export type Method = z.infer<typeof methodSchema>;

export const defaultFalseAlarms = 0.05;
export const shareSchema = z.number().min(0).max(1);
export const strongest = 3;
export const strengthSchema = z.number().min(0).max(strongest);

/** llama.cpp reads the largest 32-bit value as "any seed". */
export const seedSchema = z
  .number()
  .int()
  .min(0)
  .max(2 ** 32 - 2);

/** A query's score from a gate that was not fitted on it, nor on any query about the same topic. */
export const heldOutScoreSchema = z.object({
  kind: kindSchema,
  score: z.number(),
  question: z.string(),
  split: splitSchema.optional(),
});
export type HeldOutScore = z.infer<typeof heldOutScoreSchema>;

export const openingsSchema = z.partialRecord(z.enum(conflictKinds), z.string().max(200));

/** What happens to a reply when the gate fires. */
export const recipeSchema = z.object({
  /** Some or all of the layers that the direction was measured on. */
  layers: z.array(z.number().int()),
  /** The direction's scale at strength 1. */
  scale: z.number(),
  /** How many of the reply's tokens are steered; null for all. */
  steeredTokens: z.number().int().nullable(),
  /** Whether each kind has its own direction. */
  perKind: z.boolean(),
  /** Whether the prompt gains an instruction for the likely kind. */
  instruct: z.boolean(),
  /** Lore goes in a system note before the player's message, or at the end of that message. */
  lorePlacement: z.enum(['note', 'message']),
  /** Whether an English reply starts with stock words for its kind, where the author has written none. */
  stockOpening: z.boolean(),
  /** Whether a wrong detail is put right by retelling the card's own words, where that can be done. */
  retells: z.boolean(),
});
export type Recipe = z.infer<typeof recipeSchema>;

export const gateSchema = z.object({
  method: methodSchema,
  layers: z.array(z.number().int()),
  /** One for each kind. The paper's gate has none. */
  biases: z.array(z.number()),
});

export const rankingSchema = z.object({ auroc: z.number(), interval: z.tuple([z.number(), z.number()]) });
export type Ranking = z.infer<typeof rankingSchema>;

export const tuningSchema = z.object({
  id: z.string(),
  madeAt: z.iso.datetime(),
  model: z.object({ name: z.string(), hash: z.string(), layers: z.number(), width: z.number() }),
  /** A digest of the prompts and queries that it was made from. */
  inputs: z.string(),
  threshold: z.number(),
  /** The share of good messages expected above the threshold. It outlives retuning. */
  falseAlarms: shareSchema,
  strength: strengthSchema,
  /** The author's first words for a rejection of each kind. */
  openings: openingsSchema,
  gate: gateSchema,
  directionLayers: z.array(z.number().int()),
  recipe: recipeSchema,
  /** The binary file beside this one: the gate's weights, then the directions. */
  vectors: z.string().regex(/^[\w.+-]+$/),
  /** How many of the bank's characters the gate learnt from, and how many there are. */
  bank: z.object({ used: z.number(), total: z.number() }).nullable(),
  /** Whether the author's queries changed the gate. */
  refined: z.boolean(),
  /** On the test split, beside what message length alone achieves. */
  test: z.object({ queries: z.number(), gate: rankingSchema, length: rankingSchema }).nullable(),
  /** Where it was borrowed from, and the test AUROC of a tuning made for this character and model, if there was one. */
  transfer: z
    .object({
      character: z.string(),
      model: z.string(),
      sourceAuroc: z.number().nullable(),
      ownAuroc: z.number().nullable(),
    })
    .nullable(),
  /** The name of the control vector that took the place of the measured directions. */
  importedDirection: z.string().optional(),
  /** Evenly spaced quantiles of good messages' scores, lowest first. */
  goodScores: z.array(z.number()).min(2),
  /** Without queries of its own, these are the bank's. */
  scores: z.array(heldOutScoreSchema),
});
export type TuningRecord = z.infer<typeof tuningSchema>;

export const tuningViewSchema = tuningSchema.extend({ stale: z.boolean() });
export type TuningView = z.infer<typeof tuningViewSchema>;

export const verdictSchema = z.object({
  score: z.number(),
  threshold: z.number(),
  fired: z.boolean(),
  /** The likeliest conflict, fired or not. The paper's gate cannot tell. */
  kind: z.enum(conflictKinds).nullable(),
  /** The lore entry that the message was checked against. */
  lore: z.string().nullable(),
  /** Of a long message, the sentence that scored highest. */
  part: z.string().nullable(),
  /** The author's pin decided, whatever the score. */
  pinned: z.boolean(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** Whether a decision goes against the message's label. */
export function contradicts({ fired }: Verdict, kind: Kind | null): boolean {
  return fired === (kind === 'answerable');
}
