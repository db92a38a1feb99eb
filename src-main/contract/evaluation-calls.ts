import { z } from 'zod';
import { ofCharacter } from './character-calls';
import { estimateSchema, reportFormats, runSummarySchema, runViewSchema } from './evaluations';
import { fileSchema } from './files';
import { kindSchema } from './queries';
import { examSchema, gradesSchema } from './rubric';
import { methodSchema, seedSchema } from './tunings';
import { endpointSchema } from './writing';

const tuned = ofCharacter.extend({ model: z.string(), method: methodSchema.optional() });
const ofRun = ofCharacter.extend({ run: z.string() });

/** A model to ask for grades. With an endpoint, `model` is the name that the server knows it by. */
const judgeSchema = z.object({ model: z.string().trim().min(1, 'is empty'), endpoint: endpointSchema.optional() });
export type JudgeChoice = z.infer<typeof judgeSchema>;

const judged = tuned.extend({
  judge: judgeSchema.optional(),
  limit: z.number().int().min(1).optional(),
  seed: seedSchema.default(1),
});

const abilitySchema = z.object({
  exam: examSchema,
  rows: z.array(
    z.object({
      subset: z.enum(['all', 'role-play']),
      arm: z.enum(['plain', 'tuned']),
      turns: z.number(),
      fired: z.number(),
      /** From 0 to 2. */
      consistency: estimateSchema.nullable(),
      quality: estimateSchema.nullable(),
      /** From 1 to 10, as MT-Bench marks. Only a judge that is asked, and passes on quality, gives it. */
      mark: estimateSchema.nullable(),
      errors: z.number(),
    }),
  ),
});
export type Ability = z.infer<typeof abilitySchema>;

/** The mean over seeds, with the lowest and highest. Null for a kind without queries. */
const accuracies = z.record(kindSchema, estimateSchema.nullable());
export type Accuracies = z.infer<typeof accuracies>;
const analysisSchema = z.object({
  seeds: z.number(),
  layers: z.array(accuracies),
  /** At the last layer, with the queries that the gate fires on steered. */
  edited: accuracies,
  map: z.array(
    z.object({
      character: z.string(),
      name: z.string(),
      query: z.string(),
      kind: kindSchema,
      question: z.string(),
      x: z.number(),
      y: z.number(),
    }),
  ),
});
export type Analysis = z.infer<typeof analysisSchema>;

export const evaluationCalls = {
  'evaluation.run': {
    input: judged.extend({
      /** Adds the paper's gated editing, and the always-on steering of its code. */
      paper: z.boolean().default(false),
      /** Other models, and paths of LoRA adapters for this one. Each is an arm. */
      compare: z.array(z.string()).max(8).default([]),
      lora: z.array(z.string()).max(8).default([]),
    }),
    output: runViewSchema,
  },
  /** Newest first. */
  'evaluation.list': { input: ofCharacter, output: z.array(runSummarySchema) },
  'evaluation.read': { input: ofRun, output: runViewSchema },
  'evaluation.delete': { input: ofRun, output: z.null() },
  /** Replaces the author's grades for a reply. None at all hands it back to the judge. */
  'evaluation.overrule': { input: ofRun.extend({ reply: z.string(), grades: gradesSchema }), output: z.null() },
  'evaluation.export': {
    input: ofRun.extend({ format: z.enum(reportFormats), threshold: z.number().optional() }),
    output: fileSchema,
  },
  /** The train split as chats, to fine-tune on. */
  'evaluation.trainingFile': { input: ofCharacter, output: fileSchema },
  'evaluation.ability': { input: judged.extend({ file: fileSchema }), output: abilitySchema },
  'evaluation.analyse': {
    input: tuned.extend({ others: z.array(z.string()).max(3).default([]) }),
    output: analysisSchema,
  },
  'judge.exam': { input: z.object({ model: z.string(), judge: judgeSchema.optional() }), output: examSchema },
};
