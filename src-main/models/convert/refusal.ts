import { OffbookError } from '../../contract/errors';

export function cannotConvert(reason: string): OffbookError {
  return new OffbookError('model', `Offbook cannot convert this model exactly: ${reason}. Add a GGUF of it instead.`);
}
