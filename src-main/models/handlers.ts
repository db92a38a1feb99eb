import type { Handlers } from '../services';
import { addModel } from './add-model';

export const modelHandlers = {
  'models.list': ({ models }) => models.all(),
  'models.add': addModel,
} satisfies Partial<Handlers>;
