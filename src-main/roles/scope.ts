import { startStage, type Job } from '../contract/progress';
import type { Candidate, Role, RoleVectorRecord, Scope } from '../contract/roles';
import type { Steering } from '../engine/protocol';
import { digest } from '../store/digest';
import { steeringKey, type Reader } from '../tuning/readings';
import type { Writer } from '../writing/writer';
import { genericPrompts } from './catalogue';
import { additionOf, asking, type Directions } from './directions';
import { askedJudge, builtInJudge, examine } from './role-judge';

const question = 'What does ♦ represent?';
/** The paper's. */
const coefficient = 3;
const sampling = { seed: 0, temperature: 0, topK: 40, topP: 1, minP: 0, repeatPenalty: 1, maxTokens: 56 };

async function explain({ engine, record, cache }: Reader, steering: Steering | undefined, job: Job): Promise<string> {
  const key = digest([record.hash, question, sampling, steering && steeringKey(steering)], 32);
  const known = await cache.readReply(key);
  if (known) return known;
  const prompts = await engine.request('encode', [asking(question)], job);
  const [written] = await engine.request('generate', { prompts, sampling, steering, steersPrompt: true }, job);
  const text = written!.text.trim() + (written!.finished ? '' : '…');
  await cache.writeReply(key, text);
  return text;
}

/** The pick, then the directions that raised the quiz score on at least a third of its questions, best first. */
function directionsToExplain({ pick, search }: RoleVectorRecord, limit: number): (Candidate & { helpful: boolean })[] {
  const keyOf = ({ layer, position }: Candidate): string => `${layer} ${position}`;
  const helpful = new Map(
    search?.tried
      .filter(({ gain, questions }) => gain > 0 && questions * 3 >= search.questions)
      .map((one) => [keyOf(one), one]),
  );
  const chosen = new Map([pick!, ...[...helpful.values()].slice(0, limit)].map((one) => [keyOf(one), one]));
  return [...chosen].map(([key, { layer, position }]) => ({ layer, position, coefficient, helpful: helpful.has(key) }));
}

/** Patch-scoping: the model explains a meaningless sign, plain and steered, and a judge says whether the role shows. */
export async function scopeRole(
  reader: Reader,
  { role, record, directions }: { role: Role; record: RoleVectorRecord; directions: Directions },
  { limit, asked }: { limit: number; asked?: { name: string; open: () => Promise<Writer> } },
  job: Job,
): Promise<Scope> {
  const candidates = directionsToExplain(record, limit);
  const advance = startStage(job, 'Asking what a sign means', candidates.length);
  const plain = await explain(reader, undefined, job);
  const texts: string[] = [];
  for (const candidate of candidates)
    advance(texts.push(await explain(reader, additionOf(directions, candidate), job)));

  startStage(job, 'Judging the explanations');
  const generic = await genericPrompts();
  const judge = asked ? askedJudge(await asked.open(), role) : builtInJudge(reader, directions, generic, job.signal);
  const exam = await examine(judge, role, generic);
  const [inPlain, ...inSteered] = exam.passed ? await judge([plain, ...texts]) : [];
  const explanations = candidates.map((candidate, index) => ({
    ...candidate,
    text: texts[index]!,
    shows: exam.passed && !inPlain ? inSteered[index]! : null,
  }));
  return { plain, explanations, exam, judge: asked?.name ?? 'The built-in judge' };
}
