import { join } from 'node:path';
import { createApp } from '../../src-main/hosts/app';
import { sharedModels, testCache } from './places';

export default async function fetchModel(project) {
  const app = createApp({
    models: sharedModels,
    workspace: join(testCache, 'unused'),
    cache: join(testCache, 'unused'),
  });
  try {
    project.provide('model', await app.call('models.add', { source: 'HuggingFaceTB/SmolLM2-135M-Instruct' }));
  } finally {
    app.close();
  }
}
