import { create } from 'zustand';
import type { Exchange, Kind } from '../../src-main/contract/queries';
import type { Verdict } from '../../src-main/contract/tunings';
import type { LoggedTurn } from '../../src-main/contract/turns';
import { call } from '../api';
import { playsRoles, useRoles } from '../roles/store';
import { select } from '../selection';
import { allSaved } from '../saving';
import { useTuning, type Pair } from '../tuning/store';
import { failureText, notifyFailure } from '../ui/notices';

type Side = 'plain' | 'tuned';

export interface Turn extends Record<Side, string> {
  message: string;
  verdict?: Verdict;
  /** The side being written. */
  writing?: Side;
  /** Both sides were finished, so the turn counts as history. */
  complete: boolean;
  failure?: string;
  /** The kind that the author has pinned this message as, since it was sent. */
  pinnedAs?: Kind;
  /** The kind under which the author has added it to the conflict set. */
  savedAs?: Kind;
  /** What happened in the game, where this is a replay. */
  logged?: LoggedTurn;
}

interface ChatState {
  /** By `chatKey`. */
  chats: Record<string, Turn[]>;
  seed: number;
  stop?: () => void;
}

export const useChat = create<ChatState>(() => ({ chats: {}, seed: 1 }));

export const chatKey = ({ character, model }: Pair): string => `${character} ${model}`;

export function setTurns(pair: Pair, change: (turns: Turn[]) => Turn[]): void {
  useChat.setState(({ chats }) => ({ chats: { ...chats, [chatKey(pair)]: change(chats[chatKey(pair)] ?? []) } }));
}

function changeTurn(pair: Pair, index: number, change: (turn: Turn) => Partial<Turn>): void {
  setTurns(pair, (turns) => turns.map((turn, at) => (at === index ? { ...turn, ...change(turn) } : turn)));
}

export function clearChat(pair: Pair): void {
  setTurns(pair, () => []);
}

/** Plays the message on both sides with one seed. Each side remembers its own replies. */
export async function send(pair: Pair, message: string, logged?: LoggedTurn): Promise<void> {
  const { chats, seed, stop } = useChat.getState();
  if (stop) return;
  const earlier = chats[chatKey(pair)] ?? [];
  const method = useTuning.getState().tuning?.gate.method;
  const finished = earlier.filter((turn) => turn.complete);
  const update = (change: (turn: Turn) => Partial<Turn>): void => changeTurn(pair, earlier.length, change);
  const controller = new AbortController();
  useChat.setState({ stop: () => controller.abort() });
  setTurns(pair, (turns) => [...turns, { message, plain: '', tuned: '', writing: 'tuned', complete: false, logged }]);

  const play = async (side: Side): Promise<{ reply: string; verdict: Verdict | null }> => {
    update(() => ({ writing: side }));
    const history: Exchange[] = finished.map((turn) => ({ message: turn.message, reply: turn[side] }));
    const result = await call(
      'chat.turn',
      { ...pair, seed, ...logged?.turn, method, message, history, plain: side === 'plain' },
      {
        signal: controller.signal,
        onEvent(event) {
          if ('verdict' in event) update(() => event);
          if ('text' in event) update((turn) => ({ [side]: turn[side] + event.text }));
        },
      },
    );
    update(() => ({ [side]: result.reply }));
    return result;
  };

  try {
    await allSaved();
    const hasRoles = playsRoles(useRoles.getState());
    const { reply, verdict } = await play('tuned');
    // With the gate shut, no role and the same history, the plain reply is this one, word for word.
    if (!verdict?.fired && !hasRoles && finished.every((turn) => turn.plain === turn.tuned))
      update(() => ({ plain: reply }));
    else await play('plain');
    update(() => ({ complete: true }));
  } catch (error) {
    update(() => ({ failure: failureText(error) }));
  } finally {
    update(() => ({ writing: undefined }));
    useChat.setState({ stop: undefined });
  }
}

/** Plays the last message again, with the sliders as they are now. */
export async function sendAgain(pair: Pair): Promise<void> {
  const last = useChat.getState().chats[chatKey(pair)]?.at(-1);
  if (!last) return;
  setTurns(pair, (turns) => turns.slice(0, -1));
  await send(pair, last.message, last.logged);
}

export async function pin(pair: Pair, index: number, message: string, kind: Kind | null): Promise<void> {
  try {
    await call('pins.set', { character: pair.character, message, kind });
    changeTurn(pair, index, ({ verdict }) => ({
      pinnedAs: kind ?? undefined,
      verdict: verdict && { ...verdict, pinned: false },
    }));
    await select({});
  } catch (error) {
    notifyFailure(error);
  }
}

/** The turn before goes with it, as the gate saw it. */
export async function saveAsQuery(pair: Pair, index: number, kind: Kind): Promise<void> {
  const turns = useChat.getState().chats[chatKey(pair)] ?? [];
  const earlier = turns.slice(0, index).findLast((turn) => turn.complete);
  const before = earlier && { message: earlier.message, reply: earlier.tuned };
  try {
    await call('queries.add', { character: pair.character, question: turns[index]!.message, before, kind });
    changeTurn(pair, index, () => ({ savedAs: kind }));
    await select({});
  } catch (error) {
    notifyFailure(error);
  }
}
