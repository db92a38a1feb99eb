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
  const options = (Array.isArray(listed) ? listed : columns).map(textOf);
  return options.slice(0, options.findLastIndex(Boolean) + 1);
}

/** Each way of reading the answer that fits. */
function readingsOf({ field }: Entry, options: string[]): number[] {
  const numbered = field('trueoption');
  if (numbered !== undefined) return [Number(textOf(numbered)) - 1];
  const given = field('answer', 'correctanswer', 'correct', 'rightanswer', 'correctoption', 'key', 'solution');
  // Hugging Face's copy of MMLU counts from 0, and people from 1.
  if (typeof given === 'number' && Array.isArray(field('choices'))) return [given];
  const text = fold(textOf(given));
  const letter = letters.indexOf(/^\(?([a-h])[.)]?$/.exec(text)?.[1]?.toUpperCase() ?? '');
  if (letter >= 0 && letter < options.length) return [letter];
  return [options.findIndex((option) => fold(option) === text), /^\d$/.test(text) ? Number(text) - 1 : -1];
}

function questionOf(entry: Entry, fileCategory: string): Question {
  const refuse = (problem: string): OffbookError => new OffbookError('input', `${entry.place} ${problem}`);
  const text = textOf(entry.field('question'));
  const options = optionsOf(entry);
  if (!text) throw refuse('has no "question". Fill it in.');
  if (options.length < 2 || options.length > letters.length || options.includes('')) {
    throw refuse('needs from 2 to 8 options with none left blank. Put them under A, B, C and so on.');
  }
  if ([text, ...options].join('').length > longestQuestion)
    throw refuse(`has over ${longestQuestion} characters. Shorten it.`);
  const [answer, other] = new Set(readingsOf(entry, options).filter((index) => options[index] !== undefined));
  if (answer === undefined) throw refuse('has no "answer" that names one of its options. Give the letter.');
  if (other !== undefined) throw refuse("has an answer that could be an option's text or its number. Give the letter.");
  const own = textOf(entry.field('category', 'subject', 'topic'));
  return { text, options, answer, category: own ? categoryNamed(own) : fileCategory };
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
    return entries.map((entry) => questionOf(entry, category));
  });
  return [
    ...new Map(questions.map((question) => [fold([question.text, ...question.options].join('\n')), question])).values(),
  ];
}
