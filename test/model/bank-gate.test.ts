import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { addModel } from '../../src-main/models/add-model';
import { createServices } from '../../src-main/services';
import { bankGatesIn } from '../../src-main/store/bank-gates';
import { fitBankGate, obtainBankGate } from '../../src-main/tuning/bank/bank-gate';
import { openReader } from '../../src-main/tuning/subject';
import { scratchFolders } from '../support/places';
import { writeTinyModel } from '../support/tiny-models';

const home = scratchFolders(afterAll)();
const services = createServices({ workspace: home, models: home, cache: home });
afterAll(() => services.engines.close());

it('fits a first gate for a new model in the time given, resumes, and offers it to that model alone', async () => {
  const job = { signal: new AbortController().signal, report: () => {} };
  const open = async (seed) => {
    const source = await writeTinyModel(join(home, `${seed}.gguf`), 'qwen3', { seed, context: 8192 });
    return openReader(services, await addModel(services, { source }, job), job.signal);
  };
  const shelf = bankGatesIn(home);
  const reader = await open(1);
  const first = await fitBankGate(reader, shelf, reader.record.id, 1e-6, job);
  expect(first.record.bank).toEqual({ used: 3, total: 33 });

  const decoded = await reader.engine.request('decodedTokens');
  expect(await fitBankGate(reader, shelf, reader.record.id, 1e-6, job)).toEqual(first);
  expect(await obtainBankGate(reader, { whole: false }, job)).toEqual(first);
  expect(await reader.engine.request('decodedTokens')).toBe(decoded);

  // A model of the same shape fails the check, and so starts on a gate of its own.
  const controller = new AbortController();
  const stopAtFitting = {
    signal: controller.signal,
    report: ({ stage }) => stage.startsWith('Studying') && controller.abort(),
  };
  await expect(obtainBankGate(await open(2), { whole: false }, stopAtFitting)).rejects.toThrow(/abort/i);
});
