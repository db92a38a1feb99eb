import type { Character } from '../characters/character';
import { withLore } from '../characters/importing';
import { eventOf } from '../contract/cards';
import { startStage, type Job } from '../contract/progress';
import type { Dropped } from '../contract/writing';
import type { Source } from '../store/source-shelf';
import type { Workspace } from '../store/workspace';
import { Drop } from '../writing/drop';
import type { Writer } from '../writing/writer';
import { drawEvent, planPassages } from './events';

const passagesAtOnce = 12;

export interface Reading {
  writer: Writer;
  character: Character;
  source: Source;
  passages: number | 'all';
  onDropped: (dropped: Dropped) => void;
}

/** Adds a source's events to the character's lore as they are drawn, and gives their number. */
export async function drawEvents(workspace: Workspace, reading: Reading, job: Job): Promise<number> {
  const { writer, character, source, passages, onDropped } = reading;
  const read = new Set(source.read);
  const unread = planPassages(source, character)
    .slice(0, passages === 'all' ? undefined : passages)
    .filter(({ start }) => !read.has(start));
  const advance = startStage(job, `Reading ${source.title}`, unread.length);
  advance(0);
  let count = 0;
  for (let done = 0; done < unread.length; done += passagesAtOnce) {
    const batch = unread.slice(done, done + passagesAtOnce);
    const drawn = await Promise.all(
      batch.map((passage) =>
        drawEvent(writer, character, source, passage).catch((error: unknown) => {
          if (!(error instanceof Drop)) throw error;
          onDropped({ text: error.text, reason: error.reason });
          return [];
        }),
      ),
    );
    const entries = drawn.flat();
    if (entries.length > 0) await workspace.changeCard(character.id, (card) => withLore(card, { entries }));
    // A passage that gave nothing stays unread, for a better writer to try.
    await workspace.sources(character.id).markRead(
      source,
      entries.map((entry) => eventOf(entry)!.place.start),
    );
    count += entries.length;
    advance(done + batch.length);
  }
  return count;
}
