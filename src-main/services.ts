import type { CallEvent, CallName, CallOutput, ParsedInput } from './contract/calls';
import type { Job } from './contract/progress';
import { EnginePool } from './engine/engine-pool';
import type { Locations } from './store/locations';
import { ModelList } from './store/model-list';
import { ResultCache } from './store/result-cache';
import { Workspace } from './store/workspace';

/** What every feature is handed. */
export interface Services {
  workspace: Workspace;
  models: ModelList;
  engines: EnginePool;
  cache: ResultCache;
}

export function createServices(locations: Locations): Services {
  return {
    workspace: new Workspace(locations.workspace),
    models: new ModelList(locations.models),
    engines: new EnginePool(),
    cache: new ResultCache(locations.cache),
  };
}

export interface CallJob extends Job {
  emit: (event: CallEvent) => void;
}

export type Handlers = {
  [Name in CallName]: (services: Services, input: ParsedInput<Name>, job: CallJob) => Promise<CallOutput<Name>>;
};
