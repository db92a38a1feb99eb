export const greedy = { seed: 0, temperature: 0, topK: 40, topP: 1, minP: 0, repeatPenalty: 1, maxTokens: 12 };

export async function capture(engine, input, options = {}) {
  const states = [];
  await engine.request('capture', input, { ...options, onEvent: (event) => (states[event.index] = event.states) });
  return states;
}

export const lastToken = ({ tokens }) => ({ start: tokens.length - 1, end: tokens.length });

/** The length of a - b, as a share of the length of b. */
export function relativeError(a, b) {
  if (a.length !== b.length || b.length === 0) return Infinity;
  const sumOfSquares = (values) => values.reduce((sum, value) => sum + value * value, 0);
  return Math.sqrt(sumOfSquares(Float32Array.from(a, (value, i) => value - b[i])) / sumOfSquares(b));
}

export function conversation(profile, message, history = []) {
  return {
    context: [{ role: 'system', content: profile }, ...history],
    turn: [{ role: 'user', content: message }],
    focus: message,
  };
}
