import type { Method } from '../../src-main/contract/tunings';
import { call } from '../api';
import { obtainModel, runJob } from '../jobs/store';
import type { ModelChoice } from '../models/ModelChoices';
import type { Pair } from './store';

export function tune(character: string, choice: ModelChoice, method?: Method): Promise<boolean> {
  return runJob(async (options) => {
    const model = await obtainModel(choice, options);
    await call('tuning.run', { character, model, method }, options);
    return model;
  });
}

export function improveGate(pair: Pair, method: Method): Promise<boolean> {
  return runJob(async (options) => {
    await call('bank.fit', pair, options);
    await call('tuning.run', { ...pair, method }, options);
    return pair.model;
  });
}

export function borrowTuning(pair: Pair, from: Pair): Promise<boolean> {
  return runJob(async (options) => {
    await call('tuning.transfer', { ...pair, from }, options);
    return pair.model;
  });
}
