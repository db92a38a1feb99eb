import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { searchVerdict } from '../../src-main/contract/role-tables';
import { rowsForAllLayers, sumOf } from '../../src-main/engine/steering';
import { spearman } from '../../src-main/roles/analysis';
import { fullGrid, spreadOver } from '../../src-main/roles/candidates';
import { markOf, tokensIn } from '../../src-main/roles/exam-room';
import { readPromptFile } from '../../src-main/roles/prompt-file';
import { readQuiz } from '../../src-main/roles/quiz-file';
import { splitQuiz } from '../../src-main/roles/quiz-splits';
import { changeFrom } from '../../src-main/roles/report';
import { searchGrid } from '../../src-main/roles/search';
import { writePrompts } from '../../src-main/roles/writing-prompts';
import { fileAt, fileWith } from '../support/app';
import { sharedData } from '../support/places';
import { randomFloats } from '../support/random';

const range = (length) => Array.from({ length }, (_, n) => n);
const job = { signal: new AbortController().signal, report: () => undefined };

describe('a quiz', () => {
  const expected = [
    { text: 'What is quenched, hot?', options: ['Wool', 'Steel', 'Tea', 'Glass'], answer: 1, category: 'smithing' },
  ];
  const [{ text, options }] = expected;
  it.each([
    ['smithing.csv', `question,A,B,C,D,answer\n"${text}",Wool,Steel,Tea,Glass,B`],
    ['smithing_test.csv', `"${text}",Wool,Steel,Tea,Glass,B\r\n`],
    [
      'x.csv',
      `\uFEFFMy quiz;;\r\n\r\nCategory;QUESTION;Option 1;Option 2;Option 3;Option 4;Correct answer\r\nSmithing;${text};Wool;Steel;Tea;Glass; steel \r\n;;;;;;\r\n`,
    ],
    [
      'Smithing.tsv',
      `Question\tChoice A\tChoice B\tChoice C\tChoice D\tChoice E\tAnswer\n${text}\tWool\tSteel\tTea\tGlass\t\t2`,
    ],
    ['x.jsonl', JSON.stringify({ question: text, choices: options, answer: 1, subject: 'smithing' })],
    ['smithing.json', JSON.stringify({ questions: [{ question: text, options, answer: '(b)' }] })],
    [
      'target_test_smithing.json',
      JSON.stringify([
        { question: text, option1: 'Wool', option2: 'Steel', option3: 'Tea', option4: 'Glass', true_option: 2 },
      ]),
    ],
  ])('is read from %s', (name, content) => expect(readQuiz([fileWith(name, content)])).toEqual(expected));

  it.each([
    ['How many?,3,1,2,4,2', /Line 2 .* could mean option C or B/],
    ['How many?,3,1,2,4,E', /Line 2 .* names one of its options/],
    ['How many?,3,,2,4,A', /none left blank/],
  ])('is refused with the row %s', (row, cause) => {
    expect(() => readQuiz([fileWith('q.csv', `question,A,B,C,D,answer\n${row}`)])).toThrow(cause);
  });

  it('takes an answer that looks like a letter for text, where the other rows are text', () => {
    const file = fileWith(
      'q.csv',
      'question,A,B,C,answer\nAgainst scurvy?,C,D,A,C\nA metal?,A) Oak,B) Tin,C) Wool,Tin',
    );
    expect(readQuiz([file]).map(({ options, answer }) => options[answer])).toEqual(['C', 'Tin']);
  });

  it("is the paper's sample of MMLU, in its eight categories", ({ skip }) => {
    const folder = sharedData('role-vectors/mmlu_by_category');
    skip(!folder, "the paper's questions are not beside the checkout");
    const quiz = readQuiz(
      readdirSync(folder)
        .filter((name) => name.endsWith('.json'))
        .map((name) => fileAt(join(folder, name))),
    );
    const { category, validation, tests } = splitQuiz(quiz, { usual: 'law' }, { questions: 100, limit: 50 });
    expect([quiz.length > 2400, category, validation.length > 95, tests.map(({ length }) => length)]).toEqual([
      true,
      'law',
      true,
      [50, 50, expect.any(Number), 50, 50, 50, 50, 50],
    ]);
    expect(readPromptFile(fileAt(join(folder, '../role_prompts/target_train_chemist.json'))).length).toBeGreaterThan(
      120,
    );
  });

  it('is split the same way in any order, with no question on both sides', () => {
    const questions = range(60).map((n) => ({
      text: `Q${n >> 1}`,
      options: [String(n), 'x'],
      answer: 0,
      category: n < 40 ? 'own' : 'other',
    }));
    const split = (quiz) => splitQuiz(quiz, { usual: 'own' }, { questions: 99, limit: 99 });
    const { validation, tests } = split(questions);
    expect([validation.length, tests.flat().length]).toEqual([20, 30]);
    expect(tests.flat().filter((one) => validation.some((other) => other.text === one.text))).toEqual([]);
    fc.assert(
      fc.property(
        fc.shuffledSubarray(questions, { minLength: 60 }),
        (quiz) => void expect(split(quiz)).toEqual(split(questions)),
      ),
      { numRuns: 10 },
    );
    // Every answer was the first, and still is the same option.
    expect(validation.filter(({ answer }) => answer === 0)).toHaveLength(10);
    expect(validation.map(({ options, answer }) => options[answer])).not.toContain('x');
    expect(() => split(questions.slice(30))).toThrow(/too few/);
  });
});

it.each([
  ['p.txt', (prompts) => [...prompts, prompts[0]].join('\r\n\r\n')],
  ['p.json', JSON.stringify],
  ['list.txt', (prompts) => prompts.map((prompt, n) => `${n + 1}. ${prompt}`).join('\n')],
  ['excel.txt', (prompts) => `Role\tPrompt\n${prompts.map((prompt) => `smith\t${prompt}`).join('\n')}`],
  ['p.jsonl', (prompts) => prompts.map((instruction) => JSON.stringify({ instruction, category: null })).join('\n')],
  ['p.csv', (prompts) => `Role;Prompt\n${prompts.map((prompt) => `smith;${prompt}`).join('\n')}`],
])('reads prompts from %s', (name, layOut) => {
  const prompts = range(9).map((n) => `Explain, briefly, step ${n}.`);
  expect(readPromptFile(fileWith(name, layOut(prompts)))).toEqual(prompts);
  expect(() => readPromptFile(fileWith(name, layOut(prompts.slice(0, 3))))).toThrow(/3 different prompts/);
});

it("marks an answer among the question's own letters", () => {
  expect(markOf(Float32Array.of(0, Math.log(3), 99), { options: ['a', 'b'], answer: 1 })).toEqual({
    right: 1,
    chance: expect.closeTo(0.75),
  });
});

describe('the search', () => {
  const [layers, positions] = [range(24), range(6).map((n) => n - 6)];
  // Each direction is just its layer, so that a pretend model can tell them apart.
  const directions = { layers, positions, floats: Float32Array.from(positions.flatMap(() => layers)) };
  const sheetOf = (count) =>
    range(count).map((n) => ({
      question: { ease: (n * 0.618) % 1 },
      prompt: { tokens: range(40 + ((n * 37) % 200)) },
    }));
  const roomWith = (skillOf) => ({
    sit: async (sheet, change, onAnswered) => {
      onAnswered(tokensIn(sheet));
      return sheet.map(({ question }) => ({ right: Number(question.ease < skillOf(change)), chance: skillOf(change) }));
    },
  });
  // Adding helps most at a vector of 30: layer 10 at coefficient 3.
  const peak = ({ steering }) => (steering ? 0.8 - Math.abs(steering.vectors[0] - 30) / 100 : 0.5);

  it('covers the first 80% of the layers, and thins them evenly', () => {
    const grid = fullGrid(directions);
    expect([grid.length, grid[0].layer, grid.at(-1).layer]).toEqual([18 * 6 * 2, 1, 18]);
    fc.assert(
      fc.property(fc.integer({ min: 12, max: 216 }), (count) => {
        const chosen = spreadOver(grid, count);
        const kinds = (key) => new Set(chosen.map((one) => one[key])).size;
        expect([new Set(chosen).size, kinds('layer'), kinds('position'), kinds('coefficient')]).toEqual([
          count,
          Math.min(18, count),
          6,
          2,
        ]);
      }),
    );
  });

  it.each([9, 50, 100, 400])("finds the grid's layer in a twentieth of its tokens, on %i questions", async (count) => {
    const [fast, full] = await Promise.all(
      ['fast', 'full'].map((grid) => searchGrid(roomWith(peak), directions, sheetOf(count), grid, job)),
    );
    expect([full.pick.layer, full.tried.length, full.tokens.used]).toEqual([10, 216, full.tokens.grid]);
    expect([Math.abs(fast.pick.layer - 10) <= 1, fast.pick.coefficient, fast.qualified]).toEqual([true, 3, true]);
    expect(full.tokens.used / fast.tokens.used).toBeGreaterThan(20);
  });

  it('passes over a direction whose ablation helps, and says when none is left', async () => {
    const run = (helps) =>
      searchGrid(
        roomWith((change) => (change.ablation && helps(change.ablation[0]) ? 0.7 : peak(change))),
        directions,
        sheetOf(100),
        'full',
        job,
      );
    const [second, none] = [await run((layer) => layer === 10), await run(() => true)];
    expect([Math.abs(second.pick.layer - 10), second.qualified, none.qualified]).toEqual([1, true, false]);
  });
});

it('calls a small gain noise, and a large one real', () => {
  const marks = (right) => range(100).map((n) => ({ right: Number(right(n)) }));
  const verdictOn = (right) =>
    searchVerdict({
      category: 'law',
      qualified: true,
      results: [
        {
          category: 'law',
          questions: 100,
          plain: 0.5,
          added: changeFrom(
            marks((n) => n < 50),
            marks(right),
          ),
        },
      ],
    });
  expect(verdictOn((n) => n >= 5 && n < 59)).toMatch(/from 50% to 54%.* within noise/);
  expect(verdictOn((n) => n >= 5 && n < 75)).toMatch(/real gain/);
});

it('correlates ranks, with ties', () => {
  // Ranks (1, 2.5, 2.5, 4) and (1, 3, 2, 4): 4.5 / √(4.5 × 5).
  expect(
    spearman([
      [1, 10],
      [2, 30],
      [2, 20],
      [50, 31],
    ]),
  ).toBeCloseTo(0.9487, 4);
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.integer(), { minLength: 2 }),
      (values) => void expect(spearman(values.map((value) => [value, -value]))).toBeCloseTo(-1),
    ),
  );
});

it('adds vectors layer by layer', () => {
  const next = randomFloats(5);
  const shape = { layers: 6, width: 3 };
  fc.assert(
    fc.property(fc.array(fc.subarray([1, 2, 3, 4, 5], { minLength: 1 }), { minLength: 1 }), (all) => {
      const parts = all.map((layers) => ({ layers, vectors: next(layers.length * 3, 1) }));
      const rows = parts.map((part) => rowsForAllLayers(part, shape));
      expect([...rowsForAllLayers(sumOf([undefined, ...parts]), shape)]).toEqual(
        range(15).map((at) =>
          expect.closeTo(
            rows.reduce((sum, row) => sum + row[at], 0),
            4,
          ),
        ),
      );
    }),
  );
});

it('writes 128 different prompts that keep the rules, from a writer that often does not', async () => {
  let asked = 0;
  const ask = async (_task, { Aspect, Persona, 'Start with': start }) => {
    if (Aspect) return { text: `A smith and ${Aspect}` };
    return { text: ++asked % 4 === 0 ? 'Sure, here is a prompt.' : `${start} ${Persona}` };
  };
  const prompts = await writePrompts({ ask }, { name: 'smith', description: '' }, job);
  expect([new Set(prompts).size, prompts.filter((prompt) => prompt.startsWith('Sure'))]).toEqual([128, []]);
  await expect(writePrompts({ ask: async () => undefined }, { name: 'chemist', description: '' }, job)).rejects.toThrow(
    /only 0 usable prompts/,
  );
});
