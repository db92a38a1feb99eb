import { create } from 'zustand';
import { toFailure } from '../../src-main/contract/errors';

interface Notice {
  id: number;
  text: string;
  failed: boolean;
  undo?: () => void;
}

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }));
let nextId = 0;

export function dismiss(id: number): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((notice) => notice.id !== id) }));
}

/** Good news fades; a failure stays until dismissed. */
export function notify(text: string, { failed = false, undo }: Partial<Notice> = {}): void {
  const id = nextId++;
  useNotices.setState(({ notices }) => ({
    notices: [...notices.filter((old) => old.undo || old.text !== text), { id, text, failed, undo }],
  }));
  if (!failed) setTimeout(() => dismiss(id), undo ? 15_000 : 5000);
}

/** Nothing for a cancellation, which the author asked for. */
export function failureText(error: unknown): string | undefined {
  const { kind, message } = toFailure(error);
  return kind === 'cancelled' ? undefined : message;
}

export function notifyFailure(error: unknown): void {
  const text = failureText(error);
  if (text) notify(text, { failed: true });
}
