import type { Character } from '../../characters/character';
import type { JudgeChoice } from '../../contract/evaluation-calls';
import { groupBy } from '../../contract/group-by';
import { findByIdOrName } from '../../contract/lookup';
import type { ModelRecord } from '../../contract/models';
import { startStage, type Job } from '../../contract/progress';
import {
  dimensions,
  examMarksSchema,
  gradedDimensions,
  graderOf,
  passes,
  type Exam,
  type ExamMarks,
  type Grades,
  type Sitting,
} from '../../contract/rubric';
import type { Services } from '../../services';
import { digest } from '../../store/digest';
import { readoutsIn, shippedReadouts } from '../../store/readouts';
import type { Reader } from '../../tuning/readings';
import { openReader } from '../../tuning/subject';
import { openWriter } from '../../writing/open-writer';
import type { Writer } from '../../writing/writer';
import { asking } from './asking';
import type { Case, Marks, Measure } from './brief';
import { countCases, countingNegations, sitExam } from './exam';
import { readSyllabus, type GradedCharacter } from './graded-replies';
import { fitReadout, lessonInputs, reading, type Readout } from './readout';

/** Bounds the hidden states in memory, and the cache files that are open. */
const casesAtOnce = 240;

export interface Judge {
  exam: Exam;
  /** Present if a model is asked, and passed on quality. */
  writer?: Writer;
  /** Grades the dimensions that were passed. Null where that failed. */
  grade: (character: Character, cases: Case[]) => Promise<(Grades | null)[]>;
}

/**
 * A stored readout of the same shape serves if it passes on refusal with this file, as it does with another
 * quantisation. Otherwise one is fitted.
 */
async function obtainReadout(
  reader: Reader,
  syllabus: Record<'lessons' | 'exam', GradedCharacter[]>,
  negations: ExamMarks,
  job: Job,
): Promise<{ measure: Measure; marks: ExamMarks }> {
  const { id, hash, layers, width } = reader.record;
  const sit = async (readout: Readout): Promise<{ measure: Measure; marks: ExamMarks }> => {
    const measure = reading(reader, readout, job.signal);
    const about = ['exam', hash, readout.record.vectors, lessonInputs(syllabus.exam)];
    const marks = (await reader.cache.readNote(about, examMarksSchema)) ?? (await sitExam(measure, syllabus.exam, job));
    await reader.cache.writeNote(about, marks);
    return { measure, marks };
  };

  const [inputs, fitted] = [lessonInputs(syllabus.lessons), readoutsIn(reader.cache.folder)];
  const candidates = [...(await fitted.all()), ...(await shippedReadouts.all())].filter(
    ({ record }) => record.inputs === inputs && record.model.layers === layers && record.model.width === width,
  );
  const own = candidates.find(({ record }) => record.model.hash === hash);
  if (own) return sit(own);
  for (const candidate of candidates) {
    const sat = await sit(candidate);
    if (passes(sat.marks.refusal, negations.refusal)) return sat;
  }
  return sit(await fitReadout(reader, syllabus.lessons, fitted, id, job));
}

/** A model that the author names is asked first. A readout takes the dimensions that it fails, and by default all. */
export async function openJudge(
  services: Services,
  played: ModelRecord,
  choice: JudgeChoice | undefined,
  job: Job,
): Promise<Judge> {
  const syllabus = await readSyllabus();
  const negations = await sitExam(countingNegations, syllabus.exam, { ...job, report: () => undefined });
  const exam: Exam = { replies: countCases(syllabus.exam), negations, sittings: [] };
  const measures = new Map<Sitting, Measure>();
  const enter = (sitting: Sitting, measure: Measure): void => {
    exam.sittings.push(sitting);
    measures.set(sitting, measure);
  };

  const local =
    choice && !choice.endpoint ? findByIdOrName(await services.models.all(), choice.model, 'model') : played;
  const writer = choice && (await openWriter(services, choice, job.signal));
  if (writer) {
    const model = choice.endpoint ? choice.model : local.name;
    enter({ measure: 'asked', model, marks: await sitExam(asking(writer), syllabus.exam, job) }, asking(writer));
  }
  if (gradedDimensions(exam).length < dimensions.length) {
    const { measure, marks } = await obtainReadout(
      await openReader(services, local, job.signal),
      syllabus,
      negations,
      job,
    );
    enter({ measure: 'readout', model: local.name, marks }, measure);
  }

  async function grade(character: Character, cases: Case[]): Promise<(Grades | null)[]> {
    // Arms often agree, and like replies must get like grades.
    const keys = cases.map((one) => digest(one));
    // Replies to one query go together, as they share the start of their prompts.
    const distinct = new Map(
      groupBy([...cases.entries()], ([, { query }]) => query.question)
        .flat()
        .map(([index, one]) => [keys[index]!, one]),
    );
    const all = new Map([...distinct.keys()].map((key): [string, Grades | null] => [key, {}]));
    for (const [sitting, measure] of measures) {
      const taken = [...dimensions.entries()].filter(([, dimension]) => graderOf(exam, dimension) === sitting);
      if (taken.length === 0) continue;
      const advance = startStage(job, 'Judging the replies', distinct.size);
      const marks: (Marks | undefined)[] = [];
      for (const waiting = [...distinct.values()]; waiting.length > 0;) {
        marks.push(
          ...(await measure(character, waiting.splice(0, casesAtOnce), (done) => advance(marks.length + done))),
        );
      }
      for (const [index, [key, grades]] of [...all].entries()) {
        const given =
          marks[index] && Object.fromEntries(taken.map(([at, dimension]) => [dimension, marks[index]![at]!.grade]));
        all.set(key, grades && given ? { ...grades, ...given } : null);
      }
    }
    return keys.map((key) => all.get(key)!);
  }
  return { exam, grade, writer: graderOf(exam, 'quality')?.measure === 'asked' ? writer : undefined };
}
