import { findByIdOrName } from '../contract/lookup';
import type { Endpoint } from '../contract/writing';
import { openModel } from '../models/open-model';
import type { Services } from '../services';
import { EndpointAuthor } from './endpoint-author';
import { LocalAuthor } from './local-author';
import { Writer } from './writer';

export async function openWriter(
  services: Services,
  { model, endpoint }: { model: string; endpoint?: Endpoint },
  signal: AbortSignal,
): Promise<Writer> {
  if (endpoint) return new Writer(await new EndpointAuthor(endpoint, model, signal).identify(), services.cache);
  const record = findByIdOrName(await services.models.all(), model, 'model');
  return new Writer(
    new LocalAuthor(record.hash, await openModel(services, record, signal), { signal }),
    services.cache,
  );
}
