import { z } from 'zod';
import { named, ofCharacter } from './character-calls';
import { fileSchema } from './files';
import { vectorFormats } from './pack-calls';
import {
  candidateSchema,
  grids,
  mixSchema,
  roleAnalysisSchema,
  roleNameSchema,
  roleStrengthSchema,
  roleViewSchema,
} from './roles';
import { endpointSchema } from './writing';

const model = z.object({ model: z.string() });
/** A role's id or name. */
const ofRole = model.extend({ role: roleNameSchema });
/** Another model to ask, in place of the one that is steered. */
const helper = z.object({ model: z.string(), endpoint: endpointSchema.optional() }).optional();

export const roleCalls = {
  /** The workspace's roles, and the names of the paper's. */
  'roles.list': {
    input: model.partial(),
    output: z.object({ roles: z.array(roleViewSchema), suggestions: z.array(z.string()) }),
  },
  /** Without a file, it keeps the role's prompts, or has them written if there are none. */
  'roles.build': {
    input: ofRole.extend({
      prompts: fileSchema.optional(),
      /** A new one has the prompts written again. */
      description: z.string().trim().max(500).optional(),
      writer: helper,
    }),
    output: roleViewSchema,
  },
  /** Without a quiz, it gives the pick that building made. */
  'roles.search': {
    input: ofRole.extend({
      quiz: z.array(fileSchema).max(100).default([]),
      /** Downloads the paper's questions. */
      mmlu: z.boolean().default(false),
      category: z.string().optional(),
      grid: z.enum(grids).default('fast'),
      /** The most questions in each half of the role's own category, and the most test questions of each other one. */
      questions: z.number().int().min(9).max(1000).default(100),
      limit: z.number().int().min(5).max(1000).default(50),
    }),
    output: roleViewSchema,
  },
  'roles.scope': {
    /** `limit` is the most helpful directions to explain. */
    input: ofRole.extend({ judge: helper, limit: z.number().int().min(0).max(500).default(12) }),
    output: roleViewSchema,
  },
  'roles.pick': {
    input: ofRole.extend({ ...candidateSchema.partial().shape, reset: z.boolean().default(false) }),
    output: roleViewSchema,
  },
  'roles.analyse': { input: model, output: roleAnalysisSchema },
  'roles.export': {
    input: ofRole.extend({ format: z.enum(vectorFormats), strength: roleStrengthSchema.default(1) }),
    output: fileSchema,
  },
  /** Makes a role of a control vector. */
  'roles.import': { input: ofRole.extend({ file: fileSchema }), output: roleViewSchema },
  'roles.delete': { input: ofRole.pick({ role: true }), output: named },
  'roles.mix': { input: ofCharacter, output: mixSchema },
  /** A null strength takes the role away. */
  'roles.give': {
    input: ofCharacter.extend({ role: z.string(), strength: roleStrengthSchema.nullable() }),
    output: mixSchema,
  },
};
