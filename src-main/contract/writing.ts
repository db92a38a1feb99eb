import { z } from 'zod';
import { kindSchema } from './queries';

/** The latest things that a character may know of. */
export const eras = ['old', 'industrial', 'modern', 'future'] as const;
export type Era = (typeof eras)[number];

export const defaultQueryCount = 100;
export const defaultPassageCount = 24;

export const dropReasons = {
  format: 'Badly formed',
  duplicate: 'Already in the set',
  unsupported: 'Not backed by the text',
  vague: 'Too vague to stand alone',
  unchanged: 'The false detail was not false',
  lostPoint: 'The message lost its point',
  judgedUnsupported: 'The model could not find the evidence',
  judgedUnclear: 'The model could not tell it from the evidence',
  noAnswer: 'The writer gave no usable answer',
} as const;
export type DropReason = keyof typeof dropReasons;

export const droppedSchema = z.object({
  /** Left out for a fact or an event that never became a query. */
  kind: kindSchema.optional(),
  text: z.string(),

  reason: z.enum(Object.keys(dropReasons) as DropReason[]),
});
export type Dropped = z.infer<typeof droppedSchema>;

/** An OpenAI-compatible server. The key is held in memory for the length of one call. */
export const endpointSchema = z.object({ url: z.string().trim(), key: z.string().trim().optional() });
export type Endpoint = z.infer<typeof endpointSchema>;
