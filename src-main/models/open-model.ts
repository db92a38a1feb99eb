import { OffbookError } from '../contract/errors';
import type { ModelRecord } from '../contract/models';
import type { Engine } from '../engine/engine';
import { isUnchanged, type ModelServices } from './add-model';
import { hashFiles } from './download';
import { partsOf, stampOf } from './gguf-file';

/** Gives the model's engine, once sure that the file still holds the bytes that its tunings were made for. */
export async function openModel(
  { models, engines }: ModelServices,
  record: ModelRecord,
  signal: AbortSignal,
): Promise<Engine> {
  if (!(await isUnchanged(record))) {
    const stamp = await stampOf(record.path);
    if (!stamp) {
      throw new OffbookError(
        'missing',
        `${record.name} is no longer at ${record.path}. Add it again from where it is now.`,
      );
    }
    if ((await hashFiles(partsOf(record.path), signal)) !== record.hash) {
      throw new OffbookError('model', `${record.path} has changed since it was added. Add it again, and tune again.`);
    }
    await models.update((all) => all.map((model) => (model.id === record.id ? { ...model, ...stamp } : model)));
  }
  return engines.open(record);
}
