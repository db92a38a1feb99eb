import type { CallInput } from '../../contract/calls';
import type { Endpoint } from '../../contract/writing';
import type { Session } from './session';

/** The key is no option, as other users can see a command line. */
export function endpointAt(url: string | undefined): Endpoint | undefined {
  return url === undefined ? undefined : { url, key: process.env.OFFBOOK_ENDPOINT_KEY };
}

export async function warnIfStale({ call }: Session, input: CallInput<'tuning.find'>): Promise<void> {
  if (!(await call('tuning.find', input))?.stale) return;
  console.error('The character or its queries have changed since this tuning. Run "offbook tune" to catch up.');
}
