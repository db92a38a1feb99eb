// Fits resources/gates or resources/readouts again: for the models named, or for all the suggested ones.
import { suggestedModels } from '../src-main/contract/models';
import { readSyllabus } from '../src-main/evaluation/judge/graded-replies';
import { fitReadout } from '../src-main/evaluation/judge/readout';
import { shippedGates } from '../src-main/store/bank-gates';
import { shippedReadouts } from '../src-main/store/readouts';
import { fitBankGate } from '../src-main/tuning/bank/bank-gate';
import { job, withModel } from './bench-setup';

const [what, ...named] = process.argv.slice(2);
for (const source of named.length > 0 ? named : suggestedModels.map((model) => model.source)) {
  await withModel(source, async (reader) => {
    const { name } = reader.record;
    if (what === 'gates') await fitBankGate(reader, shippedGates, name, Infinity, job);
    else await fitReadout(reader, (await readSyllabus()).lessons, shippedReadouts, name, job);
    console.log(`${name}: fitted.`);
  });
}
