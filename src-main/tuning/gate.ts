import { conflictKinds, kinds, type ConflictKind, type Kind } from '../contract/queries';
import type { TuningRecord } from '../contract/tunings';
import type { EncodedPrompt, Span } from '../engine/protocol';
import { probePlan } from './examples';
import type { Linear } from './maths/ridge';
import { cosine, divide, dot } from './maths/vectors';
import type { Part, ReadingPlan } from './readings';

/** A probe has weights for each kind; the paper's gate has one direction, on one layer. */
export type Gate = TuningRecord['gate'] & Linear;

export interface GateScore {
  score: number;
  kind: ConflictKind | null;
}

export function lastToken({ replyStart }: EncodedPrompt): Span[] {
  return [{ start: replyStart - 1, end: replyStart }];
}

export function planFor({ method, layers }: Gate): ReadingPlan {
  return method === 'paper' ? { layers, spans: lastToken } : probePlan(method, layers);
}

export function weightCount({ method, layers }: TuningRecord['gate'], width: number): number {
  return layers.length * width * (method === 'paper' ? 1 : 2 * kinds.length);
}

export function oneHot(kind: Kind): number[] {
  return kinds.map((other) => Number(other === kind));
}

/** One output for each of `kinds`. */
export function probeOutputs({ weights, biases }: Linear, features: Float32Array): number[] {
  return divide(weights, kinds.length).map((head, index) => dot(head, features) + biases[index]!);
}

/** How far the likeliest conflict is ahead of "answerable". */
export function scoreOutputs([answerable = 0, ...conflicts]: number[]): GateScore {
  const highest = Math.max(...conflicts);
  return { score: highest - answerable, kind: conflictKinds[conflicts.indexOf(highest)] ?? null };
}

function scoreStates(gate: Gate, states: Float32Array): GateScore {
  return gate.method === 'paper'
    ? { score: cosine(gate.weights, states), kind: null }
    : scoreOutputs(probeOutputs(gate, states));
}

/** A message scores as its most suspect part. */
export function scoreMessage(gate: Gate, parts: Part[]): GateScore & Part {
  return parts
    .map((part) => ({ ...part, ...scoreStates(gate, part.states) }))
    .reduce((worst, next) => (next.score > worst.score ? next : worst));
}
