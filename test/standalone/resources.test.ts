import { join } from 'node:path';
import { expect, it } from 'vitest';
import { suggestedModels } from '../../src-main/contract/models';
import { dimensions } from '../../src-main/contract/rubric';
import { readSyllabus } from '../../src-main/evaluation/judge/graded-replies';
import { lessonInputs } from '../../src-main/evaluation/judge/readout';
import { shippedGates } from '../../src-main/store/bank-gates';
import { packageRoot } from '../../src-main/store/locations';
import { shippedReadouts } from '../../src-main/store/readouts';
import { readBank, readLabelledCharacters } from '../../src-main/tuning/bank/bank';
import { bankInputs } from '../../src-main/tuning/bank/bank-gate';

it('ships, for each suggested model, a gate fitted on the whole of the present bank', async () => {
  const bank = await readBank();
  const records = (await shippedGates.all()).map(({ record }) => record);
  for (const { source } of suggestedModels) {
    const record = records.find(({ model }) => model.name.startsWith(source.split('/')[1]));
    expect(record, 'run "npm run gates"').toMatchObject({ inputs: bankInputs(bank), bank: { used: bank.length } });
  }
});

it('keeps the held-out characters out of the bank, and backs every label with evidence from the card', async () => {
  const all = [...(await readBank()), ...(await readLabelledCharacters(join(packageRoot, 'fixtures', 'held-out')))];
  expect(new Set(all.map(({ character }) => character.name)).size).toBe(all.length);
  for (const { character, queries } of all) {
    const needsEvidence = queries.filter(({ kind }) => kind === 'fact' || kind === 'absent');
    const lore = character.lore.map(({ content }) => content).join('\n');
    const unbacked = needsEvidence.filter(
      ({ evidence }) => !evidence || !(evidence.includes('{{') || lore.includes(evidence)),
    );
    expect(unbacked).toEqual([]);
  }
});

it('ships, for each suggested model, a readout fitted on the present lessons, and examines it on other characters', async () => {
  const { lessons, exam } = await readSyllabus();
  const records = (await shippedReadouts.all()).map(({ record }) => record);
  for (const { source } of suggestedModels) {
    const record = records.find(({ model }) => model.name.startsWith(source.split('/')[1]));
    expect(record?.inputs, 'run "npm run readouts"').toBe(lessonInputs(lessons));
  }
  const cases = exam.flatMap((one) => one.cases);
  // Each dimension needs replies of more than one grade, or its mark would be no number.
  for (const at of dimensions.keys()) expect(new Set(cases.map(({ grades }) => grades[at])).size).toBe(3);
  expect(cases.filter(({ from }) => !from.startsWith('SmolLM2'))).toEqual([]);
});
