import type { Failure } from '../contract/errors';

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface Conversation {
  /** What stays the same from one turn to the next: the profile and the history. */
  context: Message[];
  /** What is new, ending with a user message. */
  turn: Message[];
  /** Text in the last message whose tokens should be located. */
  focus?: string;
  /** Words put into the model's mouth at the start of its reply. */
  opening?: string;
}

/** Token positions: from `start` up to, but not including, `end`. */
export interface Span {
  start: number;
  end: number;
}

export interface Prompt {
  tokens: number[];
  /** How many leading tokens any other turn on the same context would share. The engine keeps these decoded. */
  shared: number;
}

export interface EncodedPrompt extends Prompt {
  focus: Span;
  /** The position of the opening's first token; without an opening, the prompt's length. */
  replyStart: number;
}

export interface CapturePrompt extends Prompt {
  /** Each span yields the mean of its tokens' states. */
  spans: Span[];
}

/** Vectors added to the output of the named blocks. llama.cpp cannot add to block 0. */
export interface Steering {
  layers: number[];
  /** [layer][width] */
  vectors: Float32Array;
}

export interface Sampling {
  seed: number;
  /** 0 always takes the likeliest token. */
  temperature: number;
  topK: number;
  topP: number;
  minP: number;
  repeatPenalty: number;
  maxTokens: number;
  /** The source of a regular expression. The reply ends once it matches. */
  stopAt?: string;
  /** Adds to the logit of a word that is a single token. */
  favour?: { word: string; by: number };
}

export interface ModelInfo {
  architecture: string;
  layers: number;
  width: number;
  /** The most tokens that a prompt and its reply may have together. */
  contextLimit: number;
  backend: string;
  /** The model's own, in Jinja. */
  chatTemplate: string;
}

/** How the engine is started. */
export interface EngineOptions {
  /** A LoRA adapter. */
  adapterPath?: string;
  cpuOnly?: boolean;
  /** The most GPU memory that the model and its context may take. */
  gpuBytes?: number;
  /** A context of this many tokens from the start. Without it, the context starts small and grows. */
  context?: number;
  /** The budget for decoded prefixes that are not in the context. */
  parkingBytes?: number;
}

export interface Completion {
  text: string;
  tokens: number;
  /** False when the token limit cut the reply short. */
  finished: boolean;
}

export const quantisations = { Q4_0: 2, Q4_K_M: 15, Q5_K_M: 17, Q6_K: 18, Q8_0: 7, F16: 1, BF16: 32, F32: 0 } as const;
export type Quantisation = keyof typeof quantisations;

interface Operation<Input, Output, Event = never> {
  input: Input;
  output: Output;
  event: Event;
}

export interface Operations {
  quantise: Operation<{ from: string; to: string; quantisation: Quantisation }, void>;
  info: Operation<void, ModelInfo>;
  /** Tokens decoded since the engine started; shows that prefixes are reused. */
  decodedTokens: Operation<void, number>;
  /** Tokens of held prefixes that were decoded a second time; shows that the budget is too small. */
  redecodedTokens: Operation<void, number>;
  render: Operation<Conversation, string>;
  encode: Operation<Conversation[], EncodedPrompt[]>;
  count: Operation<string[], number[]>;
  tokenise: Operation<string, number[]>;
  detokenise: Operation<number[], string>;
  /** Decodes the shared part of a prompt ahead of need. */
  warm: Operation<Prompt, void>;
  /** Decodes it, and keeps it in preference to all else. */
  hold: Operation<Prompt, void>;
  /** Decodes it, and gives the bytes that it takes. */
  weigh: Operation<Prompt, number>;
  /** Frees what is cached of a prompt beyond its shared part. */
  forget: Operation<Prompt, void>;
  capture: Operation<
    {
      prompts: CapturePrompt[];
      layers: number[];
      /** Added at every position after the shared part. */
      steering?: Steering;
      /** A direction to project out at every layer and position. */
      ablation?: Float32Array;
      /** Leaves each prompt decoded in full, for a reply that follows. */
      keep?: boolean;
    },
    void,
    /** states: [span][layer][width] */
    { index: number; states: Float32Array }
  >;
  /** The next token's logits after each prompt, with the steering on its last token. */
  logits: Operation<
    {
      prompts: Prompt[];
      steering?: Steering;
      /** On all its tokens instead. */
      steersPrompt?: boolean;
      ablation?: Float32Array;
      /** The tokens whose logits are wanted; all, when left out. */
      only?: number[];
    },
    Float32Array[]
  >;
  generate: Operation<
    {
      prompts: Prompt[];
      sampling: Sampling;
      steering?: Steering;
      /** How many of the reply's tokens are chosen under steering. All, when left out. */
      steeredTokens?: number;
      /** For the tokens after those. */
      laterSteering?: Steering;
      /** Steers every token of the prompt too, so none of it comes from the cache. */
      steersPrompt?: boolean;
      /** A JSON schema of an object, which each reply follows. */
      schema?: object;
    },
    Completion[],
    { index: number; text: string }
  >;
}
export type OperationName = keyof Operations;

/** In order of urgency: a player's turn overtakes a job, and both overtake work done ahead of need. */
export const priorities = ['turn', 'job', 'idle'] as const;
export type Priority = (typeof priorities)[number];

export type EngineRequest =
  { id: number; operation: OperationName; input: unknown; priority: Priority } | { id: number; operation: 'cancel' };

export type EngineReply = { id: number } & (
  { event: unknown } | { output?: unknown } | { failure: Failure; fatal?: boolean }
);
