import { fold } from '../../contract/lookup';
import { kinds, type Kind } from '../../contract/queries';

export const roleRefKinds: Record<Kind, string> = {
  answerable: 'answerable',
  setting: 'out_series',
  profile: 'context_conflict',
  fact: 'fake',
  absent: 'absent',
};

const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
const kindsByName = new Map(kinds.flatMap((kind) => [kind, roleRefKinds[kind]].map((name) => [letters(name), kind])));

export function kindNamed(name: string): Kind | undefined {
  return kindsByName.get(letters(name));
}

/** Each field's other names, best first. */
const synonyms = {
  character: ['character name', 'role'],
  kind: ['data type', 'question type', 'query type', 'conflict type', 'type', 'label', 'category'],
  question: ['query', 'message', 'player message', 'user message', 'prompt'],
  response: ['gold response', 'reference response', 'reference reply', 'reference answer', 'reply', 'answer'],
  evidence: [],
  before: [],
  before_message: ['message before', 'previous message', 'previous question'],
  before_reply: ['reply before', 'previous reply', 'previous response'],
  /** Holds the extra fields that would not come back the same from a field or a column of their own. */
  offbook_extra: [],
};
export type Field = keyof typeof synonyms;

/** `nested` rows are RoleRef's, under a character and a kind; `flat` ones name those themselves. */
export type Layout = 'nested' | 'flat' | 'table';

const bare = (name: string): string => fold(name).replace(/[ _.:*-]/g, '');
const spellings = Object.entries(synonyms).map(([field, names]) => ({
  field: field as Field,
  names: [field, ...names].map(bare),
}));

/** The field that each name stands for, if any. Of two names for one field, only the better counts. */
export function fieldsNamed(given: string[], layout: Layout): (Field | undefined)[] {
  const found = given.map(bare);
  const fields = given.map((): Field | undefined => undefined);
  for (const { field, names } of spellings) {
    // RoleRef's false questions have a "character" of their own, which need not be the one who is asked.
    if (layout === 'nested' && (field === 'character' || field === 'kind')) continue;
    const best = names.find((name) => found.includes(name));
    if (best) fields[found.indexOf(best)] = field;
  }
  return fields;
}
