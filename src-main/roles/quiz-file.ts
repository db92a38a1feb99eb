import { parse } from 'node:path';
import { OffbookError } from '../contract/errors';
import type { UploadedFile } from '../contract/files';
import { fold } from '../contract/lookup';
import { bytesOf, decodeText } from '../store/input-files';
import { formatOf } from '../store/list-file';
import { categoryNamed } from './categories';
import { readEntries, textOf, type Entry } from './records';

export interface Question {
  text: string;
  options: string[];
  /** The right option, counted from 0. */
  answer: number;
  category: string;
}

export const letters = [...'ABCDEFGH'];
const longestQuestion = 8000;
const mostQuestions = 50_000;

function optionsOf({ field }: Entry): string[] {
  const listed = field('choices', 'options', 'answers');
  const columns = letters.map((letter, index) =>
    field(
      ...['', 'option', 'choice', 'answer'].flatMap((word) => [word + letter.toLowerCase(), word + String(index + 1)]),
    ),
  );
  const all = (Array.isArray(listed) ? listed : columns).map(textOf);
  const options = all.slice(0, all.findLastIndex(Boolean) + 1);
  const labelled = options.every((option, index) => new RegExp(`^\\(?${letters[index]}[.)] +\\S`, 'i').test(option));
  return labelled ? options.map((option) => option.replace(/^\S+ +/, '')) : options;
}

interface Row extends Omit<Question, 'answer'> {
  place: string;
  /** The option that the answer names if it is a letter, a text, a number from 1 or one from 0. */
  readings: (number | undefined)[];
}

function readingsOf({ field }: Entry, options: string[]): Row['readings'] {
  const numbered = field('trueoption');
  const given =
    numbered ?? field('answer', 'correctanswer', 'correct', 'rightanswer', 'correctoption', 'key', 'solution');
  const text = fold(textOf(given));
  const number = /^\d$/.test(text) ? Number(text) : NaN;
  // Hugging Face's copy of MMLU counts from 0, and people from 1.
  const mayCountFromZero = typeof given === 'number' && Array.isArray(field('choices'));
  const isMmlu = mayCountFromZero && field('subject') !== undefined;
  return [
    letters.indexOf(/^\(?([a-h])[.)]?$/.exec(text)?.[1]?.toUpperCase() ?? ''),
    numbered === undefined && !isMmlu ? options.findIndex((option) => fold(option) === text) : NaN,
    isMmlu ? NaN : number - 1,
    mayCountFromZero ? number : NaN,
  ].map((index) => (options[index] === undefined ? undefined : index));
}

function rowOf(entry: Entry, fileCategory: string): Row {
  const { place, field } = entry;
  const refuse = (problem: string): OffbookError => new OffbookError('input', `${place} ${problem}`);
  const text = textOf(field('question'));
  const options = optionsOf(entry);
  if (!text) throw refuse('has no "question". Fill it in.');
  if (options.length < 2 || options.length > letters.length || options.includes('')) {
    throw refuse('needs from 2 to 8 options with none left blank. Put them under A, B, C and so on.');
  }
  if ([text, ...options].join('').length > longestQuestion)
    throw refuse(`has over ${longestQuestion} characters. Shorten it.`);
  const own = textOf(field('category', 'subject', 'topic'));
  return {
    place,
    text,
    options,
    readings: readingsOf(entry, options),
    category: own ? categoryNamed(own) : fileCategory,
  };
}

/** "C" may be a letter or a vitamin. A way of reading that fits the whole file settles that. */
function withAnswers(rows: Row[]): Question[] {
  const fitting = [0, 1, 2, 3].filter((way) => rows.every(({ readings }) => readings[way] !== undefined));
  return rows.map(({ place, readings, ...question }) => {
    const [answer, other] = new Set(
      readings.filter((index, way) => index !== undefined && (fitting.length === 0 || fitting.includes(way))),
    );
    if (answer === undefined)
      throw new OffbookError('input', `${place} has no "answer" that names one of its options. Give the letter.`);
    if (other === undefined) return { ...question, answer };
    throw new OffbookError(
      'input',
      `${place} has an answer that could mean option ${letters[answer]} or ${letters[other]}. Give every answer as a letter.`,
    );
  });
}

/** MMLU's own CSV files have no header. The paper's JSON has been through pandas, which turns the option "None" into NaN. */
function mended(file: string, bytes: Uint8Array): Uint8Array {
  const text = decodeText(bytes, file);
  if (formatOf(file, text) !== 'table')
    return Buffer.from(text.replace(/(?<="(?:option\d|groundtruth)": ?)NaN/g, '"None"'));
  const sign = !/(^|[,;\t"])\s*question\W*[,;\t]/im.test(text) && /([,;\t])"?[A-D]"?\s*$/.exec(text.slice(-20))?.[1];
  return sign ? Buffer.from(`${['question', 'A', 'B', 'C', 'D', 'answer'].join(sign)}\n${text}`) : bytes;
}

/** Each question once. One without a category takes its file's name. */
export function readQuiz(files: UploadedFile[]): Question[] {
  const questions = files.flatMap((file) => {
    const entries = readEntries(file.name, mended(file.name, bytesOf(file)), ['question']);
    if (entries.length === 0 || entries.length > mostQuestions) {
      throw new OffbookError(
        'input',
        `${file.name} holds ${entries.length} questions. Give from 1 to ${mostQuestions}.`,
      );
    }
    const category = categoryNamed(parse(file.name).name.replace(/^target_test_|_test$/i, ''));
    return withAnswers(entries.map((entry) => rowOf(entry, category)));
  });
  return [
    ...new Map(questions.map((question) => [fold([question.text, ...question.options].join('\n')), question])).values(),
  ];
}
