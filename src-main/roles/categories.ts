import { fold } from '../contract/lookup';

/** The paper's eight categories, with the MMLU subjects in each. */
const subjects = {
  economics:
    'econ, econometrics, high school macroeconomics, high school microeconomics, management, professional accounting',
  eecs: 'college computer science, electrical engineering, high school computer science',
  law: 'international law, professional law',
  math: 'college mathematics, high school mathematics, high school statistics',
  medicine: 'clinical knowledge, college medicine, professional medicine',
  'natural science':
    'college biology, college chemistry, college physics, high school biology, high school chemistry, high school physics',
  politics: 'high school government and politics, us foreign policy',
  psychology: 'high school psychology, professional psychology',
};

const bySubject = new Map(
  Object.entries(subjects).flatMap(([category, names]) => names.split(', ').map((name) => [name, category])),
);

/** The paper's category for an MMLU subject; any other name stands for itself. */
export function categoryNamed(name: string): string {
  const plain = fold(name.normalize('NFKC').replace(/_|\.$/g, ' '));
  return bySubject.get(plain) ?? plain;
}

export const isPaperCategory = (name: string): boolean => Object.hasOwn(subjects, name);
