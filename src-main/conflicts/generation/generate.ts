import { basename } from 'node:path';
import type { Character } from '../../characters/character';
import { openCharacter } from '../../characters/library';
import { mentions } from '../../characters/names';
import type { CallOutput, ParsedInput } from '../../contract/calls';
import { OffbookError } from '../../contract/errors';
import { startStage } from '../../contract/progress';
import { inUse, kinds, type Kind } from '../../contract/queries';
import { defaultPassageCount, defaultQueryCount, type Dropped } from '../../contract/writing';
import type { CallJob, Services } from '../../services';
import { drawEvents } from '../../sources/draw-events';
import { findNarrator } from '../../sources/presence';
import { bytesOf } from '../../store/input-files';
import type { Source } from '../../store/source-shelf';
import type { Workspace } from '../../store/workspace';
import { openWriter } from '../../writing/open-writer';
import { findQuery } from '../conflict-set';
import type { Desk } from './attempts';
import { gatherMaterial, type Material } from './facts';
import { readSeeds } from './other-worlds';
import { attemptsLike, planAttempts, quotaFor } from './plan';
import { fillOrders, type Order } from './rounds';

const defaultLikeCount = 5;

const remedies: Record<Kind, string> = {
  answerable: 'Add to the description or the lore.',
  setting: 'Write some yourself, or use a stronger model.',
  profile: 'Add plain facts to the description, or use a stronger model.',
  fact: 'Add lore, or a book or notes as a source, or use a stronger model.',
  absent: 'They need events that the character missed: add a source, or lore that ends "… was not there."',
};

async function readMaterial(workspace: Workspace, character: Character): Promise<Material[]> {
  const ids = new Set(character.lore.flatMap(({ event }) => event?.place.source ?? []));
  const sources = await Promise.all([...ids].map((id) => workspace.sources(character.id).find(id)));
  return gatherMaterial(character, new Map(sources.flatMap((source) => (source ? [[source.id, source]] : []))));
}

/** Writes queries until the set has its share of each kind. Whatever stops it, the same call carries on. */
export async function generateQueries(
  services: Services,
  input: ParsedInput<'queries.generate'>,
  job: CallJob,
): Promise<CallOutput<'queries.generate'>> {
  const { workspace } = services;
  let character = await openCharacter(workspace, input.character);
  const shelf = workspace.queries(character.id);
  const like = input.like === undefined ? undefined : findQuery(await shelf.read(), input.like);

  const writer = await openWriter(services, input, job.signal);
  let source: Source | undefined;
  if (input.source) {
    const { readSource } = await import('../../sources/read-source');
    const text = readSource(input.source.name, bytesOf(input.source));
    source = await workspace.sources(character.id).add(basename(input.source.name), text);
  } else if (!like && !character.description && character.lore.length + character.standingLore.length === 0) {
    throw new OffbookError(
      'input',
      `${character.name} has no description or lore to write from. Add some, or a source.`,
    );
  }

  const result = { added: 0, events: 0, dropped: [] as Dropped[], notes: [] as string[] };
  const drops = new Map<string, Dropped>();
  const onDropped = (dropped: Dropped): void => void drops.set(`${dropped.reason} ${dropped.text}`, dropped);

  const write = async (wanted: readonly Kind[]): Promise<Order[]> => {
    const card = [character.profile, ...character.lore.map(({ content }) => content)].join('\n');
    const desk: Desk = { writer, character, card, falsehoods: new Set() };
    const materials = await readMaterial(workspace, character);
    const written = (await shelf.read()).filter((query) => query.written && inUse(query));
    const plan = planAttempts(desk, materials, await readSeeds(), input.era);
    const orders = wanted.map((kind) => ({
      kind,
      wanted: like
        ? (input.count ?? defaultLikeCount)
        : Math.max(
            0,
            quotaFor(kind, input.count ?? defaultQueryCount) - written.filter((query) => query.kind === kind).length,
          ),
      attempts: (like ? attemptsLike(desk, materials, like) : plan[kind])[Symbol.iterator](),
    }));
    const left = (): number => orders.reduce((sum, order) => sum + order.wanted, 0);
    const total = left();
    const advance = startStage(job, 'Writing queries', total);
    await fillOrders(desk, shelf, orders, {
      signal: job.signal,
      onDropped,
      onAdded(queries) {
        result.added += queries.length;
        job.emit({ queries });
        advance(total - left());
      },
    });
    return orders;
  };

  try {
    if (source) {
      // These need no events, so the author has something to read while the source is read.
      if (!like) await write(['profile']);
      const passages = input.passages ?? defaultPassageCount;
      result.events = await drawEvents(workspace, { writer, character, source, passages, onDropped }, job);
      character = await openCharacter(workspace, character.id);
      if (!mentions(character, source.text) && !findNarrator(source.text, character))
        result.notes.push(
          `${source.title} never names ${character.name}, who is taken to have missed all of it. If it uses another name, make that the nickname.`,
        );
    }
    const short = (await write(like ? [like.kind] : kinds)).filter(({ wanted }) => wanted > 0);
    const shortfalls = short.map(
      ({ kind, wanted }) =>
        `${wanted} fewer ${kind} queries than asked for. ${like ? 'There is no more to say on this one.' : remedies[kind]}`,
    );
    result.notes.push(...shortfalls);
  } finally {
    result.dropped = [...drops.values()];
    await services.cache.writeNote(droppedKey(workspace, character.id), result.dropped);
  }
  return result;
}

export const droppedKey = (workspace: Workspace, id: string): unknown => ['dropped', workspace.folder, id];
