import { z } from 'zod';
import { placeSchema } from './cards';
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

export const messageSchema = z.string().trim().min(1, 'is empty').max(longestMessage);

/** The RoleRef paper's seven ways of making a fact false. */
export const falsifications = [
  'character',
  'object',
  'location',
  'action',
  'addition',
  'knowledge',
  'antonym',
] as const;
export type Falsification = (typeof falsifications)[number];

const reviewSchema = z.enum(['accepted', 'rejected']);
/** The three questions of the paper's spot check. */
const spotCheckSchema = z.object({ fluent: z.boolean(), supported: z.boolean(), aligned: z.boolean() });
export type SpotCheck = z.infer<typeof spotCheckSchema>;

export const querySchema = z.object({
  /** From the message as it first came in. It stays when the message is edited. */
  id: z.string(),
  kind: kindSchema,
  question: z.string(),
  /** The reference reply; may be empty. */
  response: z.string(),
  evidence: z.string(),
  /** Where the evidence lies, if it is from a source and not from the card. */
  place: placeSchema.optional(),
  /** The turn before, for a follow-up. */
  before: exchangeSchema.optional(),
  /** What the query is about. Queries about one thing share a split, so that a near-twin cannot leak across. */
  topic: z.string(),
  split: splitSchema,
  /** A rejected query is kept, so that it is not written or imported again, but nothing uses it. */
  review: reviewSchema.optional(),
  spotCheck: spotCheckSchema.optional(),
  /** Present if a model wrote the query: the true fact behind it, and how that was made false. */
  written: z.object({ fact: z.string(), way: z.enum(falsifications).optional() }).optional(),
  /** Fields of the imported file that Offbook has no use for. */
  extra: z.record(z.string(), z.unknown()).optional(),
});
export type Query = z.infer<typeof querySchema> & {
  /** A pinned case outside the conflict set. Authors pin mistakes, so these are no fair sample to measure on. */
  pinOnly?: boolean;
};

/** All that the gate sees of a query or of a turn in chat. */
export type PlayerMessage = Pick<Query, 'question' | 'before'>;

/** All that a turn needs of a pinned case. */
export type Pin = Pick<Query, 'id' | 'kind'>;

/** A pin that came from a pack has only a digest of its message. It decides, but cannot be learnt from or tested. */
export const isWorded = ({ question }: Query): boolean => question !== '';

export const historyOf = ({ before }: Pick<Query, 'before'>): Exchange[] => (before ? [before] : []);
export const inUse = ({ review }: Query): boolean => review !== 'rejected';

/** What is left out stays as it is, and null clears. */
export const queryEditSchema = z.object({
  id: z.string(),
  kind: kindSchema.optional(),
  question: messageSchema.optional(),
  response: z.string().max(100_000).optional(),
  evidence: z.string().max(100_000).optional(),
  review: reviewSchema.nullish(),
  spotCheck: spotCheckSchema.nullish(),
});
export type QueryEdit = z.infer<typeof queryEditSchema>;

export function applyEdit(query: Query, edit: QueryEdit): Query {
  const given = Object.entries(edit).filter(([, value]) => value !== undefined);
  // A refusal is no reference reply for a good question, nor one kind's refusal for another.
  const response = edit.kind && edit.kind !== query.kind ? '' : query.response;
  return { ...query, response, ...Object.fromEntries(given.map(([key, value]) => [key, value ?? undefined])) };
}
