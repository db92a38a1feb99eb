import { z } from 'zod';
import { excerptSchema, ofCharacter } from './character-calls';
import { fileSchema } from './files';
import { exchangeSchema, kindSchema, messageSchema, queryEditSchema, querySchema } from './queries';
import { droppedSchema, endpointSchema, eras } from './writing';

export const queryFormats = ['json', 'jsonl', 'csv'] as const;

export const queryCalls = {
  'queries.list': { input: ofCharacter, output: z.array(querySchema) },
  'queries.import': {
    input: ofCharacter.extend({ file: fileSchema }),
    output: z.object({ added: z.number(), updated: z.number() }),
  },
  /** Rejected queries stay behind. */
  'queries.export': {
    input: ofCharacter.extend({ format: z.enum(queryFormats), kindNames: z.enum(['roleref', 'offbook']).optional() }),
    output: fileSchema,
  },
  /** A message that is in the set already takes the new kind. */
  'queries.add': {
    input: ofCharacter.extend({
      question: messageSchema,
      before: exchangeSchema.optional(),
      kind: kindSchema,
      evidence: z.string().default(''),
    }),
    output: querySchema,
  },
  'queries.edit': { input: ofCharacter.extend({ edits: z.array(queryEditSchema) }), output: z.array(querySchema) },
  'queries.evidence': { input: ofCharacter.extend({ id: z.string() }), output: excerptSchema.nullable() },
  /** What is thin in the set, or gives a kind away. */
  'queries.warnings': { input: ofCharacter, output: z.array(z.string()) },
  'queries.generate': {
    input: ofCharacter.extend({
      /** With an endpoint, the name that it knows its model by. */
      model: z.string().trim().min(1, 'is empty'),
      endpoint: endpointSchema.optional(),
      /** How many written queries the set should have in all; with `like`, how many more. */
      count: z.number().int().min(1).max(50_000).optional(),
      source: fileSchema.optional(),
      passages: z.union([z.number().int().min(1), z.literal('all')]).optional(),
      era: z.enum(eras).optional(),
      /** A query's id or message. */
      like: z.string().optional(),
    }),
    output: z.object({
      added: z.number(),
      events: z.number(),
      dropped: z.array(droppedSchema),
      notes: z.array(z.string()),
    }),
  },
  /** What the last writing job dropped. */
  'queries.dropped': { input: ofCharacter, output: z.array(droppedSchema) },
  'pins.list': { input: ofCharacter, output: z.array(querySchema) },
  'pins.set': {
    /** A null kind removes the pin. */
    input: ofCharacter.extend({
      message: messageSchema,
      before: exchangeSchema.optional(),
      kind: kindSchema.nullable(),
    }),
    output: z.array(querySchema),
  },
};
