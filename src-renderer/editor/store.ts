import { create } from 'zustand';
import type { Card, CardEntry, Lorebook } from '../../src-main/contract/cards';
import { call } from '../api';
import { useCharacters } from '../characters/store';
import { readSettled, save } from '../saving';
import { failureText } from '../ui/notices';

export type CardData = Card['data'];

export interface Draft {
  /** As far as is known, what is on disk. */
  saved: CardData;
  /** What has been typed and is not on disk yet. */
  unsaved: Partial<CardData>;
  /** What another program has put into fields that were being edited here. */
  theirs?: Partial<CardData>;
  failure?: string;
}

/** By character, so that text which could not be saved is still there on coming back. */
export const useEditor = create<Record<string, Draft | undefined>>(() => ({}));

const change = (id: string, make: (draft: Draft) => Partial<Draft>): void =>
  useEditor.setState(({ [id]: draft }) => ({ [id]: draft && { ...draft, ...make(draft) } }));
const only = (data: CardData, fields: object): Partial<CardData> =>
  Object.fromEntries(Object.keys(fields).map((field) => [field, data[field]]));

export async function refreshEditor(id: string): Promise<void> {
  const { data } = await readSettled(() => call('characters.card', { character: id }));
  // An unsaved field keeps its old base, or saving it would pass over a change made elsewhere.
  useEditor.setState(({ [id]: old }) => ({
    [id]: { unsaved: {}, ...old, saved: { ...data, ...(old && only(old.saved, old.unsaved)) } },
  }));
}

async function write(id: string): Promise<void> {
  const { saved, unsaved: changes, theirs } = useEditor.getState()[id]!;
  if (theirs || Object.keys(changes).length === 0) return;
  try {
    const { changedElsewhere } = await call('characters.edit', {
      character: id,
      changes,
      previous: only(saved, changes),
    });
    if (changedElsewhere) return change(id, () => ({ theirs: changedElsewhere }));
    change(id, (draft) => ({
      saved: { ...draft.saved, ...changes },
      unsaved: Object.fromEntries(Object.entries(draft.unsaved).filter(([field, value]) => changes[field] !== value)),
      failure: undefined,
    }));
  } catch (error) {
    change(id, () => ({ failure: failureText(error) }));
  }
}

export function edit(id: string, changes: Partial<CardData>): void {
  change(id, ({ unsaved }) => ({ unsaved: { ...unsaved, ...changes } }));
  const { name } = changes;
  if (name)
    useCharacters.setState(({ list }) => ({ list: list?.map((one) => (one.id === id ? { ...one, name } : one)) }));
  save(() => write(id));
}

export function settleClash(id: string, keep: 'mine' | 'theirs'): void {
  change(id, ({ saved, unsaved, theirs = {} }) => ({
    saved: { ...saved, ...theirs },
    unsaved:
      keep === 'mine' ? unsaved : Object.fromEntries(Object.entries(unsaved).filter(([field]) => !(field in theirs))),
    theirs: undefined,
  }));
  edit(id, {});
}

export function editBook(id: string, make: (entries: CardEntry[]) => Partial<Lorebook>): void {
  const { saved, unsaved } = useEditor.getState()[id]!;
  const book = unsaved.character_book ?? saved.character_book ?? { extensions: {} };
  edit(id, { character_book: { ...book, ...make(book.entries ?? []) } });
}

export const asList = (text: string): string[] =>
  // A comma between slashes belongs to a regular expression.
  (text.match(/\s*\/.+?\/[a-z]*(?=\s*(?:,|$))|[^,]+/g) ?? []).map((item) => item.trim()).filter(Boolean);
export const asNumber = (text: string): number | undefined => (text.trim() === '' ? undefined : Number(text));
