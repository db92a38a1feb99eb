import type { Conversation, Operations, Prompt } from '../engine/protocol';
import { digest } from '../store/digest';
import { floatBytes } from '../store/files';
import { concatenate, divide, softmax } from '../tuning/maths/vectors';
import { steeringKey, type Reader } from '../tuning/readings';
import { asking } from './directions';
import { letters, type Question } from './quiz-file';

export type Change = Pick<Operations['logits']['input'], 'steering' | 'ablation'>;

/** Questions as the model is asked them. */
export type Sheet = { question: Question; prompt: Prompt }[];

export interface Mark {
  /** 1 or 0. */
  right: number;
  /** The chance that the model gives the right letter, among the question's letters. It breaks ties. */
  chance: number;
}

const opening = 'Answer:';
/** A stop loses no more than this many answers. */
const chunkSize = 25;

function conversationOf({ text, options }: Question, persona?: string): Conversation {
  const lines = [
    text,
    ...options.map((option, index) => `${letters[index]}. ${option}`),
    '',
    'Answer with the letter of the right option.',
  ];
  return {
    ...asking(lines.join('\n'), opening),
    focus: undefined,
    context: persona ? [{ role: 'system', content: persona }] : [],
  };
}

/** Equation 5 of the paper. */
export function markOf(logits: Float32Array, { options, answer }: Question): Mark {
  const chances = softmax(logits.subarray(0, options.length));
  return { right: Number(chances.indexOf(Math.max(...chances)) === answer), chance: chances[answer]! };
}

export const tokensIn = (sheet: Sheet): number => sheet.reduce((sum, { prompt }) => sum + prompt.tokens.length, 0);

/** Puts multiple-choice questions to a model, and reads its answers off the letters' logits. */
export class ExamRoom {
  private letterTokens: number[] | undefined;

  constructor(
    private readonly reader: Reader,
    private readonly signal: AbortSignal,
  ) {}

  async print(questions: Question[], persona?: string): Promise<Sheet> {
    const prompts = await this.reader.engine.request(
      'encode',
      questions.map((question) => conversationOf(question, persona)),
      { signal: this.signal },
    );
    return questions.map((question, index) => ({ question, prompt: prompts[index]! }));
  }

  /** A change acts on every token of each prompt, as in the paper. */
  async sit(sheet: Sheet, { steering, ablation }: Change, onAnswered?: (tokens: number) => void): Promise<Mark[]> {
    const { engine, record, cache } = this.reader;
    const options = { signal: this.signal };
    const spelt = (): Conversation[] => letters.map((letter) => asking('?', `${opening} ${letter}`));
    const only = (this.letterTokens ??= (await engine.request('encode', spelt(), options)).map(({ tokens }) =>
      tokens.at(-1)!,
    ));
    const treatment = [record.hash, only, steering && steeringKey(steering), ablation && digest(floatBytes(ablation))];
    const marks: Mark[] = [];
    for (let start = 0; start < sheet.length; start += chunkSize) {
      this.signal.throwIfAborted();
      const chunk = sheet.slice(start, start + chunkSize);
      const prompts = chunk.map(({ prompt }) => prompt);
      const key = digest([treatment, prompts.map(({ tokens }) => tokens)], 32);
      let logits = await cache.readStates(key, chunk.length * only.length);
      if (!logits) {
        logits = concatenate(
          await engine.request('logits', { prompts, steering, steersPrompt: true, ablation, only }, options),
        );
        await cache.writeStates(key, logits);
      }
      marks.push(...divide(logits, chunk.length).map((own, index) => markOf(own, chunk[index]!.question)));
      onAnswered?.(tokensIn(chunk));
    }
    return marks;
  }
}
