import { notifyFailure } from './ui/notices';

let last: Promise<void> = Promise.resolve();
let waiting = 0;

export const isSaving = (): boolean => waiting > 0;

/** Saves run one at a time, in the order of the changes, and at once: there is no delay in which to lose one. */
export function save(write: () => Promise<unknown>): void {
  waiting++;
  last = last
    .then(write)
    .catch(notifyFailure)
    .then(() => void waiting--);
}

/** Resolves once every change so far is on disk. */
export function allSaved(): Promise<void> {
  return last;
}

/** Reads again if something was changed meanwhile, since what came back would undo that on screen. */
export async function readSettled<Value>(read: () => Promise<Value>): Promise<Value> {
  const awaited = last;
  await awaited;
  const value = await read();
  return awaited === last ? value : readSettled(read);
}
