import { create } from 'zustand';
import type { LoggedTurn } from '../../src-main/contract/turns';
import { call } from '../api';
import { readFile } from '../files';
import type { Pair } from '../tuning/store';
import { notifyFailure } from '../ui/notices';
import { send, setTurns } from './store';

export interface OpenLog {
  character: string;
  name: string;
  /** The latest first. */
  turns: (LoggedTurn & { id: string })[];
}

export const useLog = create<{ log?: OpenLog; shown: boolean }>(() => ({ shown: false }));

export const showLog = (shown: boolean): void => useLog.setState({ shown });

export async function openLog(character: string, file: File): Promise<void> {
  try {
    const turns = await call('logs.read', { character, file: await readFile(file) });
    const latestFirst = turns.reverse().map((turn) => ({ ...turn, id: String(turn.line) }));
    useLog.setState({ log: { character, name: file.name, turns: latestFirst }, shown: true });
  } catch (error) {
    notifyFailure(error);
  }
}

/** Plays a player's message with their history, the game's text and the same seed. */
export function replay(pair: Pair, logged: LoggedTurn): Promise<void> {
  showLog(false);
  setTurns(pair, () =>
    logged.turn.history.map(({ message, reply }) => ({ message, plain: reply, tuned: reply, complete: true })),
  );
  return send(pair, logged.turn.message, logged);
}
