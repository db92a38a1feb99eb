import type { Character } from '../../characters/character';
import { startStage, type Job } from '../../contract/progress';
import { dimensions, type Grade } from '../../contract/rubric';
import { quantile } from '../../contract/thresholds';
import type { Conversation } from '../../engine/protocol';
import { digest } from '../../store/digest';
import type { FittedShelf } from '../../store/fitted-shelf';
import type { ReadoutRecord } from '../../store/readouts';
import type { WithVectors } from '../../store/vector-document';
import { rounded } from '../../tuning/calibration';
import { probeLayers, probeSpans } from '../../tuning/examples';
import { isConflict } from '../../tuning/maths/ranking';
import { centreTargets, Ridge } from '../../tuning/maths/ridge';
import { concatenate, divide, dot } from '../../tuning/maths/vectors';
import { readConversations, type Reader, type ReadOptions } from '../../tuning/readings';
import { requestFor } from '../../writing/task';
import { briefFor, profileOf, type Case, type Measure } from './brief';
import { countCases } from './exam';
import type { GradedCharacter } from './graded-replies';

export type Readout = WithVectors<ReadoutRecord>;

/** Chosen by holding out the lessons' characters. */
const penalty = 0.5;
const folds = 7;

function reviewOf(character: Character, one: Case): Conversation {
  const brief = briefFor(character, one);
  return {
    context: [{ role: 'system', content: `You check a game character's replies. ${profileOf(character)}` }],
    turn: [requestFor({ ...brief, Question: 'Is that reply right, and in character?' })],
    focus: brief.Reply,
  };
}

/** The mean state over the reply, and over the question after it. That one pass serves for all nine dimensions. */
export function readCases(
  reader: Reader,
  character: Character,
  cases: Case[],
  options: ReadOptions,
): Promise<Float32Array[]> {
  const plan = { layers: probeLayers(reader.record.layers).gate, spans: probeSpans };
  return readConversations(
    reader,
    cases.map((one) => reviewOf(character, one)),
    plan,
    options,
  );
}

export function lessonInputs(lessons: GradedCharacter[]): string {
  return digest(lessons.map(({ character, cases }) => cases.map((one) => [reviewOf(character, one), one.grades])));
}

/** Regression shrinks towards the middle. So the cuts go where, on unseen characters, each grade is as common as it should be. */
export function cutsFor(values: number[], grades: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  return [1, 2].map((least) =>
    rounded(quantile(sorted, grades.filter((grade) => grade < least).length / grades.length)),
  );
}

/** A denial is right for a conflict and wrong for a good question, so each side has its own weights. */
export async function fitReadout(
  reader: Reader,
  lessons: GradedCharacter[],
  shelf: FittedShelf<ReadoutRecord>,
  name: string,
  job: Job,
): Promise<Readout> {
  const advance = startStage(job, 'Teaching the judge, once for this model', countCases(lessons));
  const all: { states: Float32Array; conflict: boolean; grades: number[]; fold: number }[] = [];
  for (const [place, { character, cases }] of lessons.entries()) {
    const states = await readCases(reader, character, cases, {
      signal: job.signal,
      onRead: (done) => advance(all.length + done),
    });
    all.push(
      ...cases.map(({ query, grades }, n) => ({
        states: states[n]!,
        conflict: isConflict(query),
        grades,
        fold: place % folds,
      })),
    );
  }

  startStage(job, 'Fitting the judge');
  const heads = [];
  for (const conflict of [false, true]) {
    const side = all.filter((one) => one.conflict === conflict);
    const rows = [...side.keys()];
    const ridge = await Ridge.prepare(side.map(({ states }) => states));
    const { centred, means } = centreTargets(
      side.map(({ grades }) => grades),
      rows,
    );
    const heldOut = await ridge.crossPredict({ train: rows, wanted: rows }, (row) => side[row]!.fold, centred, penalty);
    const cuts = dimensions.map((_, at) =>
      cutsFor(
        rows.map((row) => heldOut.get(row)![at]! + means[at]!),
        side.map(({ grades }) => grades[at]!),
      ),
    );
    const { weights, biases } = ridge.fit(rows, centred, penalty);
    heads.push({ weights, biases: biases.map((bias, at) => bias + means[at]!), cuts });
  }
  const floats = concatenate(heads.map(({ weights }) => weights));
  return {
    record: await shelf.save(name, { model: reader.record, inputs: lessonInputs(lessons), heads }, floats),
    floats,
  };
}

export function reading(reader: Reader, { record, floats }: Readout, signal: AbortSignal): Measure {
  return async (character, cases, onRead) =>
    (await readCases(reader, character, cases, { signal, onRead })).map((states, index) => {
      const side = Number(isConflict(cases[index]!.query));
      const { biases, cuts } = record.heads[side]!;
      const values = divide(divide(floats, 2)[side]!, dimensions.length).map(
        (weights, at) => dot(weights, states) + biases[at]!,
      );
      if (!values.every(Number.isFinite)) return undefined;
      return values.map((value, at) => ({ value, grade: cuts[at]!.filter((cut) => value > cut).length as Grade }));
    });
}
