import { startStage, type Job } from '../contract/progress';
import { ownWords, type Candidate } from '../contract/roles';
import type { Prompt } from '../engine/protocol';
import { layerBand } from '../tuning/layers';
import { softmax } from '../tuning/maths/vectors';
import type { Reader } from '../tuning/readings';
import { additionOf, type Directions } from './directions';

const profile =
  'You are Sam, a friendly neighbour. Stay in character, and reply in the first person in one to three sentences.';
const message = 'What have you been doing today?';
/** Replies that stop where grammar decides the next word, and where the subject does. */
const atGrammar = [
  '',
  'I have',
  'Well, I was just about',
  'I spent most of',
  'Not much. It',
  'I got up early, and then',
];
const atSubject = [
  'I have been working on',
  'I was thinking about the',
  'I spent the morning with my',
  'I have been looking at some',
];

/** In nats. At this divergence SmolLM2's replies begin to turn to the trade, and at 0.15 half of them fall apart. */
const allowedDivergence = 0.06;
const depths = [0.6, 0.67, 0.73, 0.8];

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

function divergence(plain: Float32Array, steered: Float32Array): number {
  return plain.reduce(
    (sum, chance, token) => (chance > 0 ? sum + chance * Math.log(chance / (steered[token]! || 1e-30)) : sum),
    0,
  );
}

/**
 * A pick for chat that needs no quiz. Each layer gets the coefficient that grammar can bear, and the layer at which
 * the role's own words then are likeliest wins. The paper's positions are left out: in a character's reply they
 * bring out an assistant's manner sooner than the trade.
 */
export async function pickByWording(
  { engine, record }: Reader,
  directions: Directions,
  prompts: string[],
  generic: string[],
  job: Job,
): Promise<Candidate> {
  const layers = [...new Set(depths.flatMap((depth) => layerBand(record.layers, depth, depth)))];
  const advance = startStage(job, 'Finding a layer and a strength', layers.length);
  const tokensOf = (texts: string[]): Promise<number[]> =>
    engine.request('tokenise', texts.join(' ').slice(0, 30_000), job);
  const everyday = new Set(await tokensOf(generic));
  const roleTokens = [...new Set(await tokensOf(prompts))].filter((token) => !everyday.has(token));
  const encode = (openings: string[]): Promise<Prompt[]> =>
    engine.request(
      'encode',
      openings.map((opening) => ({
        context: [{ role: 'system', content: profile }],
        turn: [{ role: 'user', content: message }],
        opening,
      })),
      job,
    );
  const [grammar, subject] = [await encode(atGrammar), await encode(atSubject)];
  const chances = async (asked: Prompt[], candidate?: Candidate): Promise<Float32Array[]> =>
    (
      await engine.request('logits', { prompts: asked, steering: candidate && additionOf(directions, candidate) }, job)
    ).map(softmax);

  const plain = await chances(grammar);
  const scored: { candidate: Candidate; share: number }[] = [];
  for (const layer of layers) {
    const candidate = { layer, position: ownWords, coefficient: 2 };
    for (let step = 0; step < 3; step++) {
      const found = mean(
        (await chances(grammar, candidate)).map((steered, index) => divergence(plain[index]!, steered)),
      );
      // The divergence grows with about the square of the coefficient.
      const next = candidate.coefficient * Math.sqrt(allowedDivergence / Math.max(found, 1e-3));
      candidate.coefficient = Number(Math.min(10, Math.max(0.1, next)).toFixed(2));
    }
    const share = mean(
      (await chances(subject, candidate)).map((next) => roleTokens.reduce((sum, token) => sum + next[token]!, 0)),
    );
    advance(scored.push({ candidate, share }));
  }
  return scored.reduce((best, next) => (next.share > best.share ? next : best)).candidate;
}
