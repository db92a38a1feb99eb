import type { CallInput } from '../../contract/calls';
import { OffbookError } from '../../contract/errors';
import type { Endpoint } from '../../contract/writing';
import type { Session } from './session';

/** The key is no option, as other users can see a command line. */
export function endpointAt(url: string | undefined): Endpoint | undefined {
  return url === undefined ? undefined : { url, key: process.env.OFFBOOK_ENDPOINT_KEY };
}

/** A model that `option` names for one step, here or at an endpoint. */
export function otherModel(
  option: string,
  model?: string,
  url?: string,
): { model: string; endpoint?: Endpoint } | undefined {
  if (model !== undefined) return { model, endpoint: endpointAt(url) };
  if (url === undefined) return undefined;
  throw new OffbookError('input', `--endpoint needs ${option}, with the server's name for its model.`);
}

export async function warnIfStale({ call }: Session, input: CallInput<'tuning.find'>): Promise<void> {
  if (!(await call('tuning.find', input))?.stale) return;
  console.error('The character or its queries have changed since this tuning. Run "offbook tune" to catch up.');
}
