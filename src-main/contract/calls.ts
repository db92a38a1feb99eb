import { z } from 'zod';
import { characterCalls, ofTuning, onModel } from './character-calls';
import type { Failure } from './errors';
import { evaluationCalls } from './evaluation-calls';
import { fileSchema } from './files';
import { modelSchema } from './models';
import { packCalls } from './pack-calls';
import { progressSchema } from './progress';
import { kindSchema, querySchema } from './queries';
import { queryCalls } from './query-calls';
import { roleCalls } from './role-calls';
import {
  methodSchema,
  openingsSchema,
  shareSchema,
  strengthSchema,
  tuningSchema,
  tuningViewSchema,
  verdictSchema,
} from './tunings';
import { turnSchema } from './turns';

const checked = verdictSchema.extend({ question: z.string(), label: kindSchema.nullable() });

export const calls = {
  ...characterCalls,
  ...queryCalls,
  ...evaluationCalls,
  ...packCalls,
  ...roleCalls,
  'models.list': { input: z.object({}), output: z.array(modelSchema) },
  'models.add': {
    input: z.object({ source: z.string(), quantisation: z.string().optional(), name: z.string().optional() }),
    output: modelSchema,
  },
  /** Fits the model's bank gate on the whole bank. */
  'bank.fit': { input: z.object({ model: z.string() }), output: z.object({ used: z.number(), total: z.number() }) },
  'tuning.run': {
    input: onModel.extend({
      method: methodSchema.default('full'),
      falseAlarms: shareSchema.optional(),
      /** The time allowed for trying out ways to steer. */
      searchSeconds: z.number().min(0).max(3600).optional(),
    }),
    output: tuningViewSchema,
  },
  'tuning.transfer': { input: onModel.extend({ from: ofTuning }), output: tuningViewSchema },
  'tuning.find': { input: ofTuning, output: tuningViewSchema.nullable() },
  'tuning.adjust': {
    input: ofTuning.extend({
      threshold: z.number().optional(),
      falseAlarms: shareSchema.optional(),
      strength: strengthSchema.optional(),
      openings: openingsSchema.optional(),
      retells: z.boolean().optional(),
    }),
    output: tuningSchema,
  },
  'gate.check': { input: ofTuning.extend({ file: fileSchema }), output: z.array(checked) },
  /** What the gate would do with each pinned case if it were not pinned. */
  'gate.checkPins': { input: ofTuning, output: z.array(checked) },
  /** Loads the model, the profile and the history, so that the next reply starts at once. */
  'chat.prepare': {
    input: ofTuning.extend({ history: turnSchema.shape.history }),
    output: z.object({ backend: z.string() }),
  },
  'chat.turn': {
    input: ofTuning.extend({
      ...turnSchema.shape,
      /** Ignores the tuning. */
      plain: z.boolean().default(false),
    }),
    output: z.object({ reply: z.string(), seed: z.number(), verdict: verdictSchema.nullable() }),
  },
};

export type CallName = keyof typeof calls;
export type CallInput<Name extends CallName> = z.input<(typeof calls)[Name]['input']>;
export type ParsedInput<Name extends CallName> = z.output<(typeof calls)[Name]['input']>;
export type CallOutput<Name extends CallName> = z.output<(typeof calls)[Name]['output']>;

export const callEventSchema = z.union([
  z.object({ progress: progressSchema }),
  z.object({ verdict: verdictSchema }),
  z.object({ text: z.string() }),
  z.object({ queries: z.array(querySchema) }),
]);
export type CallEvent = z.infer<typeof callEventSchema>;

export interface CallOptions {
  signal?: AbortSignal;
  onEvent?: (event: CallEvent) => void;
}

/** How every host and the renderer reach the features. */
export type Call = <Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
  options?: CallOptions,
) => Promise<CallOutput<Name>>;

export const requestSchema = z.object({ name: z.enum(Object.keys(calls) as CallName[]), input: z.unknown() });
export type CallRequest = z.infer<typeof requestSchema>;

/** A request is answered by any number of events, then an output or a failure. */
export type CallReply = { event: CallEvent } | { output: unknown } | { failure: Failure };

/** Sends a request over HTTP or Electron's IPC, and returns the function that cancels it. */
export type Transport = (request: CallRequest, onReply: (reply: CallReply) => void) => () => void;
