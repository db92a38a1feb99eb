import { z } from 'zod';
import { cardSchema } from './cards';
import { longestContext } from './limits';
import { modelSchema } from './models';
import { querySchema } from './queries';
import { roleNameSchema, roleStrengthSchema } from './roles';
import { tuningSchema } from './tunings';

export const platforms = {
  windows: 'Windows',
  macos: 'macOS on Apple silicon',
  'macos-intel': 'macOS on Intel',
  linux: 'Linux',
} as const;
export type Platform = keyof typeof platforms;
export const platformSchema = z.enum(Object.keys(platforms) as Platform[]);

const count = z.number().int().min(0);

/** A part of the pack's vectors, counted in floats. */
const floatsSchema = z.object({ start: count, end: count });

const referenceSchema = querySchema.pick({ question: true, before: true }).extend({
  /** The gate's prompt, as the model's template renders it. */
  prompt: z.string(),
  score: z.number(),
});
export type Reference = z.infer<typeof referenceSchema>;

const packedCharacterSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** The system message, with the card's macros filled in. */
  profile: z.string(),
  /** The profile's size once it is decoded. */
  decoded: z.object({ tokens: count, bytes: count }),
  card: cardSchema,
  tuning: tuningSchema.omit({ model: true, inputs: true, vectors: true }),
  floats: floatsSchema,
  /** Each is added to every token of a reply, times its strength. */
  roles: z
    .array(
      z.object({
        name: roleNameSchema,
        strength: roleStrengthSchema,
        layers: z.array(count).min(1),
        floats: floatsSchema,
      }),
    )
    .default([]),
  /** By a digest of the message alone, as its words came from somebody's chat. */
  pins: z.array(querySchema.pick({ id: true, kind: true })),
  references: z.array(referenceSchema).min(1).max(16),
});
export type PackedCharacter = z.infer<typeof packedCharacterSchema>;

export const packSchema = z.object({
  /** A digest of all the rest. */
  id: z.string(),
  model: modelSchema
    .pick({ name: true, hash: true, bytes: true, architecture: true, layers: true, width: true })
    .extend({
      hash: z.hash('sha256'),
      /** The name under which the server looks for it in the pack's folder. */
      file: z.string().regex(/^[^/\\]+\.gguf$/i),
    }),
  prompt: z.object({ version: count, chatTemplate: z.string() }),
  /** In tokens: the server's context, unless it is told another. */
  context: count.max(longestContext),
  characters: z.array(packedCharacterSchema).min(1),
  vectors: tuningSchema.shape.vectors,
});
export type Pack = z.infer<typeof packSchema>;

export function describeBytes(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
