import { create } from 'zustand';
import { lorebookSchema, type Card, type CardEntry, type Lorebook } from '../../src-main/contract/cards';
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

const without = (data: Partial<CardData>, fields: object): Partial<CardData> =>
  Object.fromEntries(Object.entries(data).filter(([field]) => !(field in fields)));

export async function refreshEditor(id: string): Promise<void> {
  const { data } = await readSettled(() => call('characters.card', { character: id }));
  // An unsaved field keeps its old base, or saving it would pass over a change made elsewhere.
  useEditor.setState(({ [id]: old }) => ({
    [id]: { unsaved: {}, ...old, saved: { ...data, ...(old && only(old.saved, old.unsaved)) } },
  }));
}

/** A job adds events to the lore while the author edits it. Entries that were only added need no decision. */
function withAddedLore({ saved, unsaved }: Draft, theirs: Partial<CardData>): Partial<Draft> | undefined {
  const [base, now] = [saved, theirs].map((data) => data.character_book?.entries ?? []) as [CardEntry[], CardEntry[]];
  // Keys come back in the order of the schema, not as they were typed.
  const spelt = (entries: CardEntry[]): string => JSON.stringify(lorebookSchema.parse({ entries }));
  if (
    Object.keys(theirs).join() !== 'character_book' ||
    now.length <= base.length ||
    spelt(now.slice(0, base.length)) !== spelt(base)
  )
    return undefined;
  const entries = [...(unsaved.character_book?.entries ?? []), ...now.slice(base.length)];
  return {
    saved: { ...saved, ...theirs },
    unsaved: { ...unsaved, character_book: { ...unsaved.character_book, entries } },
  };
}

async function write(id: string): Promise<void> {
  const { saved, unsaved, theirs = {} } = useEditor.getState()[id]!;
  const changes = without(unsaved, theirs);
  if (Object.keys(changes).length === 0) return;
  try {
    const { changedElsewhere } = await call('characters.edit', {
      character: id,
      changes,
      previous: only(saved, changes),
    });
    if (changedElsewhere) {
      change(id, (draft) => withAddedLore(draft, changedElsewhere) ?? { theirs: { ...theirs, ...changedElsewhere } });
      return await write(id);
    }
    change(id, (draft) => ({
      saved: { ...draft.saved, ...changes },
      unsaved: Object.fromEntries(Object.entries(draft.unsaved).filter(([field, value]) => changes[field] !== value)),
      failure: undefined,
    }));
  } catch (error) {
    change(id, () => ({ failure: failureText(error) }));
  }
}

export const hasUnsavedCards = (): boolean =>
  Object.values(useEditor.getState()).some((draft) => Object.keys(draft?.unsaved ?? {}).length > 0);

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
    unsaved: keep === 'mine' ? unsaved : without(unsaved, theirs),
    theirs: undefined,
  }));
  edit(id, {});
}

export function editBook(id: string, make: (entries: CardEntry[]) => Partial<Lorebook>): void {
  const { saved, unsaved } = useEditor.getState()[id]!;
  const book = unsaved.character_book ?? saved.character_book ?? { extensions: {} };
  edit(id, { character_book: { ...book, ...make(book.entries ?? []) } });
}

export const asList = (text: string, separator: string): string[] =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
export const asNumber = (text: string): number | undefined => (text.trim() === '' ? undefined : Number(text));
