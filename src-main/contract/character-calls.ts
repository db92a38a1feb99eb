import { z } from 'zod';
import { cardFormats, cardSchema, placeSchema } from './cards';
import { fileSchema } from './files';
import { longestMessage } from './limits';
import { kindSchema } from './queries';
import { methodSchema } from './tunings';

/** An id or a unique name. */
export const ofCharacter = z.object({ character: z.string() });
export const onModel = ofCharacter.extend({ model: z.string() });
/** Without a method, the tuning made last. */
export const ofTuning = onModel.extend({ method: methodSchema.optional() });
export const named = z.object({ id: z.string(), name: z.string() });
const fields = z.record(z.string(), z.unknown());

export const characterSummarySchema = named.extend({
  /** Changes when the portrait does. */
  portrait: z.string().optional(),
  /** The tags and the start of the description, to search in. */
  about: z.string(),
});
export type CharacterSummary = z.infer<typeof characterSummarySchema>;

/** A piece of text with what stands around it. */
export const excerptSchema = z.object({ title: z.string(), before: z.string(), text: z.string(), after: z.string() });
export type Excerpt = z.infer<typeof excerptSchema>;

export const characterCalls = {
  /** Puts the sample character into a workspace that has never had one. */
  'characters.addSample': { input: z.object({}), output: z.null() },
  'characters.list': { input: z.object({}), output: z.array(characterSummarySchema) },
  /** Gives a row for each character, and one for each file that failed. */
  'characters.import': {
    input: z.object({
      files: z.array(fileSchema),
      /** This character takes the card, and keeps its queries, pins and tunings. */
      replace: z.string().optional(),
      /** This character takes the files' lore. */
      into: z.string().optional(),
    }),
    output: z.array(z.union([named.extend({ file: z.string() }), z.object({ file: z.string(), error: z.string() })])),
  },
  'characters.export': {
    input: ofCharacter.extend({ format: z.enum([...cardFormats, 'json', 'png']) }),
    output: fileSchema,
  },
  'characters.create': { input: z.object({ name: z.string().trim().min(1, 'is empty') }), output: named },
  'characters.duplicate': { input: ofCharacter, output: named },
  /** Moves the character to the bin, and gives its id there. */
  'characters.delete': { input: ofCharacter, output: named },
  'characters.deleted': { input: z.object({}), output: z.array(named) },
  'characters.restore': { input: ofCharacter, output: named },
  'characters.card': { input: ofCharacter, output: cardSchema },
  /** Sets fields of the card's data, unless one no longer has its `previous` value: those are given back. */
  'characters.edit': {
    input: ofCharacter.extend({ changes: fields, previous: fields }),
    output: z.object({ changedElsewhere: fields.nullable() }),
  },
  /** A small picture as a data address; null if it is missing or damaged. */
  'characters.portrait': { input: ofCharacter, output: z.string().nullable() },
  'characters.setPortrait': { input: ofCharacter.extend({ file: fileSchema }), output: z.null() },
  'characters.describe': {
    input: ofCharacter,
    output: named.extend({
      description: z.string(),
      loreEntries: z.number(),
      queries: z.record(kindSchema, z.number()),
      /** A held-out query of each kind, to try in chat. */
      examples: z.array(z.object({ kind: kindSchema, question: z.string() })),
    }),
  },
  /** The prompt for a first message. Without a model there is no template, and nothing is counted. */
  'characters.prompt': {
    input: ofCharacter.extend({ model: z.string().optional(), message: z.string().max(longestMessage) }),
    output: z.object({
      text: z.string(),
      tokens: z.object({ used: z.number(), limit: z.number(), fields: z.record(z.string(), z.number()) }).nullable(),
    }),
  },
  'sources.excerpt': { input: ofCharacter.extend({ place: placeSchema }), output: excerptSchema.nullable() },
};
