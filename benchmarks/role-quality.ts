// Role vectors on the paper's MMLU sample, from prompts that the model writes itself.
// Usage: npm run bench:roles -- [MODEL] [table|full] [ROLE...]. "full" adds the whole grid, which takes a CPU days.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { calls } from '../src-main/contract/calls';
import {
  describeCandidate,
  describeChange,
  heatMap,
  homeResult,
  interventions,
  isNoise,
  signed,
  type Intervention,
} from '../src-main/contract/role-tables';
import type { Grid, RoleView } from '../src-main/contract/roles';
import { percent } from '../src-main/contract/thresholds';
import { addModel } from '../src-main/models/add-model';
import { fullGrid, spreadOver } from '../src-main/roles/candidates';
import { additionOf } from '../src-main/roles/directions';
import { ExamRoom } from '../src-main/roles/exam-room';
import { roleHandlers } from '../src-main/roles/handlers';
import { loadMeasuredRole } from '../src-main/roles/library';
import { readQuiz } from '../src-main/roles/quiz-file';
import { splitQuiz } from '../src-main/roles/quiz-splits';
import { changeFrom } from '../src-main/roles/report';
import { searchGrid } from '../src-main/roles/search';
import { createServices } from '../src-main/services';
import { listFolder } from '../src-main/store/files';
import { upload } from '../src-main/store/input-files';
import { openReader } from '../src-main/tuning/subject';
import { describeShare, job, locations, printTable, sharedData } from './bench-setup';

const [source = 'HuggingFaceTB/SmolLM2-1.7B-Instruct', mode = 'table', ...named] = process.argv.slice(2);
const usualRoles = [
  'economist',
  'software engineer',
  'lawyer',
  'mathematician',
  'doctor',
  'chemist',
  'politician',
  'psychologist',
];
const sizes = { questions: 100, limit: 50 };
const folder = join(sharedData, 'role-vectors', 'mmlu_by_category');
if (!existsSync(folder)) throw new Error(`${folder} is absent.`);
const quiz = await Promise.all((await listFolder(folder, '.json')).map((name) => upload(join(folder, name))));
const services = createServices(locations);
const model = await addModel(services, { source }, job);

/** What each way of picking gains on the test questions of the role's own category. */
async function comparePicks({ name, vector }: RoleView): Promise<Record<string, string>> {
  const { directions } = await loadMeasuredRole(services.workspace, name, model);
  const { category } = vector!.search!;
  const { validation, tests } = splitQuiz(readQuiz(quiz), { asked: category }, sizes);
  const room = new ExamRoom(await openReader(services, model, job.signal), job.signal);
  const [sheet, test] = [
    await room.print(validation),
    await room.print(tests.find(([first]) => first!.category === category)!),
  ];
  const plain = await room.sit(test, {});
  const row: Record<string, string> = { role: name };
  for (const grid of ['fast', 'reduced', ...(mode === 'full' ? ['full'] : [])] as Grid[]) {
    const { pick, tried } = await searchGrid(room, directions, sheet, grid, job);
    const onValidation = tried.find((one) => describeCandidate(one) === describeCandidate(pick))!.gain;
    row[grid] =
      `${describeChange(changeFrom(plain, await room.sit(test, { steering: additionOf(directions, pick) })))}; validation ${signed(onValidation)}`;
  }
  const random = spreadOver(fullGrid(directions), 12);
  let sum = 0;
  for (const candidate of random)
    sum += changeFrom(plain, await room.sit(test, { steering: additionOf(directions, candidate) })).value;
  return { ...row, 'random, on average': signed(sum / random.length) };
}

try {
  const [roles, picks] = [[], []] as [RoleView[], Record<string, string>[]];
  for (const role of named.length > 0 ? named : usualRoles) {
    const of = { role, model: model.id };
    const callJob = { ...job, emit: () => undefined };
    await roleHandlers['roles.build'](services, of, callJob);
    await roleHandlers['roles.search'](services, calls['roles.search'].input.parse({ ...of, ...sizes, quiz }), callJob);
    roles.push(await roleHandlers['roles.scope'](services, { ...of, limit: 12 }, callJob));
    picks.push(await comparePicks(roles.at(-1)!));
  }

  printTable(
    `${model.name}: each role in its own category, in points`,
    roles.map(({ name, vector }) => {
      const search = vector!.search!;
      const home = homeResult(search);
      return {
        role: name,
        pick: describeCandidate(search.pick) + (search.qualified ? '' : ' (unqualified)'),
        plain: `${percent(home.plain)} of ${home.questions}`,
        ...Object.fromEntries(
          Object.keys(interventions).map((key) => [key, describeChange(home[key as Intervention])]),
        ),
        'times fewer tokens': (search.tokens.grid / search.tokens.used).toFixed(1),
      };
    }),
  );
  for (const [key, title] of Object.entries(interventions)) {
    const { categories, rows } = heatMap(roles, key as Intervention);
    printTable(
      `${title}; * is beyond noise`,
      rows.map(({ name, cells }) => ({
        role: name,
        ...Object.fromEntries(
          cells.map((cell, at) => [categories[at]!, signed(cell!.value) + (isNoise(cell!) ? '' : '*')]),
        ),
      })),
    );
  }
  printTable('Ways of picking', picks);
  printTable(
    'Patch-scoping',
    roles.map(({ name, vector }) => {
      const { exam, explanations } = vector!.scope!;
      const helpful = explanations.filter((one) => one.helpful && one.shows !== null);
      return {
        role: name,
        "judge's exam": `${exam.right} of ${exam.total}`,
        'shows in the pick for chat': String(explanations[0]!.shows),
        'in helpful directions': describeShare({
          fired: helpful.filter(({ shows }) => shows).length,
          total: helpful.length,
        }),
      };
    }),
  );
  for (const { models, cells, rho } of (await roleHandlers['roles.analyse'](services, { model: model.id }))
    .correlations) {
    console.log(
      `\nRank correlation of ${models.join(' and ')} over ${cells} results: ${rho.value.toFixed(2)} (${rho.interval.map((end) => end.toFixed(2)).join(' to ')})`,
    );
  }
} finally {
  services.engines.close();
}
