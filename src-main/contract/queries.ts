import { z } from 'zod';
import { longestMessage } from './limits';

export const conflictKinds = ['setting', 'profile', 'fact', 'absent'] as const;
export const kinds = ['answerable', ...conflictKinds] as const;
export const kindSchema = z.enum(kinds);
export type Kind = z.infer<typeof kindSchema>;
export type ConflictKind = (typeof conflictKinds)[number];

export const splitSchema = z.enum(['train', 'validation', 'test']);
export type Split = z.infer<typeof splitSchema>;

/** A player's message and the character's reply to it. */
export const exchangeSchema = z.object({ message: z.string().max(longestMessage), reply: z.string().max(100_000) });
export type Exchange = z.infer<typeof exchangeSchema>;

export const querySchema = z.object({
  id: z.string(),
  kind: kindSchema,
  question: z.string(),
  /** The reference reply; may be empty. */
  response: z.string(),
  evidence: z.string(),
  /** The turn before, for a follow-up. */
  before: exchangeSchema.optional(),
  /** What the query is about. Queries about one thing share a split, so that a near-twin cannot leak across. */
  topic: z.string(),
  split: splitSchema,
  /** Fields of the imported file that Offbook has no use for. */
  extra: z.record(z.string(), z.unknown()).optional(),
});
export type Query = z.infer<typeof querySchema> & {
  /** A pinned case outside the conflict set. Authors pin mistakes, so these are no fair sample to measure on. */
  pinOnly?: boolean;
};

/** All that the gate sees of a query or of a turn in chat. */
export type PlayerMessage = Pick<Query, 'question' | 'before'>;
