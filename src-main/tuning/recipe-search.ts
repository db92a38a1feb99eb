import { speaksEnglish, type Character } from '../characters/character';
import { conversationFor } from '../characters/prompt';
import { defaultSampling } from '../characters/speech';
import { startStage, type Job } from '../contract/progress';
import { conflictKinds, type Query } from '../contract/queries';
import type { Recipe } from '../contract/tunings';
import type { Reader } from './readings';
import { planRejection } from './rejection';
import { writeReplies } from './replies';
import { denies, markRejection } from './reply-checks';
import type { Directions } from './tuning';

const queriesPerKind = 3;
/** On a dozen replies, a smaller gain than this is chance. */
const leastGain = 0.1;
const sampling = { ...defaultSampling, seed: 0, temperature: 0, maxTokens: 32 };

/** What read best on bank characters. Without opening words, the vector needs twice the scale to start a denial. */
export function startingRecipe(layers: number[], stockOpening: boolean): Recipe {
  return {
    layers,
    scale: stockOpening ? 0.15 : 0.3,
    steeredTokens: 12,
    perKind: true,
    instruct: false,
    lorePlacement: 'note',
    stockOpening,
    retells: true,
  };
}

/** Each changes one thing about the best recipe so far. The likeliest to matter on another model come first. */
const changes: ((recipe: Recipe) => Partial<Recipe>)[] = [
  ({ scale }) => ({ scale: scale / 2 }),
  ({ scale }) => ({ scale: scale * 2 }),

  ({ lorePlacement }) => ({ lorePlacement: lorePlacement === 'note' ? 'message' : 'note' }),
  ({ steeredTokens }) => ({ steeredTokens: steeredTokens && steeredTokens / 2 }),
  ({ layers }) => ({ layers: layers.slice(layers.length >> 1) }),
  ({ perKind }) => ({ perKind: !perKind }),
  ({ instruct }) => ({ instruct: !instruct }),
];

/** Tries variations on the validation split until the time is up. It never starts a trial that would overrun. */
export async function searchRecipe(
  reader: Reader,
  character: Character,
  queries: Query[],
  directions: Directions,
  seconds: number,
  job: Job,
): Promise<Recipe> {
  let best = startingRecipe(directions.layers, speaksEnglish(character));
  // Where a reference reply does not read as a denial, as in a language that the marks do not know, they say nothing.
  const groups = conflictKinds.map((kind) => ({
    kind,
    queries: queries
      .filter((query) => query.kind === kind && query.split === 'validation' && denies(query.response))
      .slice(0, queriesPerKind),
  }));
  const count = groups.flatMap((group) => group.queries).length;
  if (seconds === 0 || count < conflictKinds.length) return best;

  const stage = 'Trying out ways to refuse';
  startStage(job, stage);
  // The profile is decoded once, off the clock, or it would make every trial look as slow as the first.
  const [profile] = await reader.engine.request('encode', [conversationFor(character, [], '.')], job);
  await reader.engine.request('warm', profile!, job);
  const started = performance.now();
  const elapsed = (): number => (performance.now() - started) / 1000;
  const mark = async (recipe: Recipe): Promise<number> => {
    let sum = 0;
    for (const { kind, queries: group } of groups) {
      const rejection = planRejection(character, directions, { recipe, strength: 1, openings: {} }, kind, 0);
      const replies = await writeReplies(reader, character, group, rejection, sampling, job.signal);
      for (const [index, { text }] of replies.entries()) sum += markRejection(text, group[index]!);
      job.report({ stage, fraction: Math.min(1, elapsed() / seconds), secondsLeft: Math.max(0, seconds - elapsed()) });
    }
    return sum / count;
  };

  let bestMark = await mark(best);
  for (const [index, change] of changes.entries()) {
    if (elapsed() * (1 + 1 / (index + 1)) > seconds) break;
    const candidate = { ...best, ...change(best) };
    const candidateMark = await mark(candidate);
    if (candidateMark >= bestMark + leastGain) [best, bestMark] = [candidate, candidateMark];
  }
  return best;
}
