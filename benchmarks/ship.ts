// Fits the gates in resources/gates again: for the models named, or for all the suggested ones.
import { suggestedModels } from '../src-main/contract/models';
import { shippedGates } from '../src-main/store/bank-gates';
import { fitBankGate } from '../src-main/tuning/bank/bank-gate';
import { job, withModel } from './bench-setup';

const named = process.argv.slice(2);
for (const source of named.length > 0 ? named : suggestedModels.map((model) => model.source)) {
  await withModel(source, async (reader) => {
    const { record } = await fitBankGate(reader, shippedGates, reader.record.name, Infinity, job);
    console.log(`${record.model.name}: fitted on ${record.bank.used} characters.`);
  });
}
