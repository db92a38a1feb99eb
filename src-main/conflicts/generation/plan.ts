import { fold } from '../../contract/lookup';
import type { Kind, Query } from '../../contract/queries';
import type { Era } from '../../contract/writing';
import { topicOf } from '../splits';
import { byTurns, factAttempts, settingAttempts, type Attempt, type Desk } from './attempts';
import type { Material } from './facts';
import { findEra, foreignTo, type Foreign, type Seeds } from './other-worlds';
import { rewordings } from './rewording';

/** Good messages set the threshold, so they get the largest share. */
export function quotaFor(kind: Kind, count: number): number {
  const each = Math.round(count * 0.15);
  return kind === 'answerable' ? count - 4 * each : each;
}

/** For each kind, everything that could be tried, the most promising first. */
export function planAttempts(
  desk: Desk,
  materials: Material[],
  seeds: Seeds,
  era?: Era,
): Record<Kind, Iterable<Attempt>> {
  const from = (kind: Kind, ...origins: Material['origin'][]): Iterable<Attempt> =>
    factAttempts(
      desk,
      kind,
      materials.filter(({ origin }) => origins.includes(origin)),
    );
  const talk = seeds.talk.map(
    (line): Attempt =>
      () =>
        Promise.resolve({ ...line, evidence: '', written: { fact: '' } }),
  );
  const [profile, lore] = [from('answerable', 'profile'), from('answerable', 'lore', 'witnessed')];
  let foreign: Promise<Foreign[]> | undefined;
  const findForeign = async (): Promise<Foreign[]> =>
    foreignTo(era ?? (await findEra(desk.writer, desk.character)), desk.character.name, seeds);
  return {
    // A list that is named twice gets two turns.
    answerable: byTurns(profile, lore, talk, profile, lore),
    setting: settingAttempts(desk, () => (foreign ??= findForeign()), Object.values(seeds.otherWorlds).flat().length),
    profile: from('profile', 'profile'),
    fact: from('fact', 'lore', 'witnessed'),
    absent: from('absent', 'missed'),
  };
}

/** Other queries of the same kind on the same piece of the card, by turns with the query itself in other words. */
export function attemptsLike(desk: Desk, materials: Material[], query: Query): Iterable<Attempt> {
  const related = materials.filter(
    ({ text, entry, origin }) =>
      (origin === 'missed') === (query.kind === 'absent') &&
      ((entry && topicOf(entry) === query.topic) || (query.evidence && fold(text).includes(fold(query.evidence)))),
  );
  return byTurns(factAttempts(desk, query.kind, query.kind === 'setting' ? [] : related), rewordings(desk, query));
}
