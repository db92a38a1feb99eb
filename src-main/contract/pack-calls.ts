import { z } from 'zod';
import { named, ofTuning, onModel } from './character-calls';
import { fileSchema } from './files';
import { platformSchema } from './packs';
import { conflictKinds } from './queries';
import { methodSchema, tuningSchema } from './tunings';
import { loggedTurnSchema } from './turns';

const folder = z.string().trim().min(1, 'is empty');

export const vectorFormats = ['gguf', 'f32'] as const;

export const packCalls = {
  /** Who could be exported on this model, and a place for the pack. */
  'packs.candidates': {
    input: onModel.pick({ model: true }),
    output: z.object({
      folder: z.string(),
      characters: z.array(named.extend({ state: z.enum(['ready', 'stale', 'untuned', 'damaged']) })),
    }),
  },
  'packs.export': {
    input: z.object({
      characters: z.array(z.string()).min(1, 'names nobody'),
      model: z.string(),
      method: methodSchema.optional(),
      folder,
      /** Each gets a server that needs nothing installed. */
      runtimes: z.array(platformSchema).default([]),
      /** Leaves Vulkan out of those servers. */
      cpuOnly: z.boolean().default(false),
      withModel: z.boolean().default(false),
      allowFailingPins: z.boolean().default(false),
    }),
    output: z.object({
      id: z.string(),
      folder: z.string(),
      characters: z.array(named),
      /** The pack's own files, then the folders beside them. */
      files: z.array(z.string()),
      parts: z.array(z.object({ name: z.string(), bytes: z.number() })),
      /** The most that the server is expected to need, in bytes. */
      memory: z.object({ model: z.number(), context: z.number(), cache: z.number(), total: z.number() }),
    }),
  },
  'packs.import': {
    input: z.object({ folder }),
    /** The model's id is null where it is neither in the pack nor on this machine. */
    output: z.object({ characters: z.array(named), model: named.extend({ id: z.string().nullable() }) }),
  },
  /** Without a kind, the mean of the kinds' directions. */
  'vectors.export': {
    input: ofTuning.extend({ kind: z.enum(conflictKinds).optional(), format: z.enum(vectorFormats) }),
    output: fileSchema,
  },
  /** A control vector takes the place of the tuning's rejection direction. */
  'vectors.import': { input: ofTuning.extend({ file: fileSchema }), output: tuningSchema },
  /** The character's turns in a game server's log, each with its line. */
  'logs.read': {
    input: onModel.pick({ character: true }).extend({ file: fileSchema }),
    output: z.array(loggedTurnSchema.extend({ line: z.number() })),
  },
};
