import type { Lorebook } from '../../contract/cards';
import { asFlag, mendLorebook } from './mend';
import { isRecord, nameFromFile, respell, type Fields } from './records';

const movedFields = 'uid key keysecondary comment content constant selective order disable extensions'.split(' ');

/** SillyTavern's own settings, as it spells them in the `extensions` of a card's entry. */
const settings = `
  position probability useProbability depth selectiveLogic vectorized role group group_override group_weight
  use_group_scoring exclude_recursion prevent_recursion delay_until_recursion scan_depth case_sensitive
  match_whole_words sticky cooldown delay triggers ignore_budget display_index automation_id outlet_name
  match_persona_description match_character_description match_character_personality match_character_depth_prompt
  match_scenario match_creator_notes`
  .trim()
  .split(/\s+/);

function fromWorldInfo(entry: unknown): unknown {
  if (!isRecord(entry)) return entry;
  const fields = respell(entry, [...movedFields, ...settings, 'keys', 'enabled']);
  // Some sites write both spellings, and then the card's is complete.
  if ('keys' in fields && ('enabled' in fields || !('disable' in fields))) return entry;
  const { uid, key, keysecondary, comment, content, constant, selective, order, disable, extensions, ...own } = fields;
  return {
    ...(uid !== undefined && { id: uid }),
    keys: key ?? own.keys ?? [],
    secondary_keys: keysecondary ?? [],
    comment: comment ?? '',
    content: content ?? '',
    constant: constant ?? false,
    selective: selective ?? false,
    insertion_order: order ?? 100,
    enabled: !asFlag(disable),
    position: Number(own.position ?? 0) === 0 ? 'before_char' : 'after_char',
    ...(typeof own.case_sensitive === 'boolean' && { case_sensitive: own.case_sensitive }),
    // SillyTavern sets this on every entry, but takes only /pattern/flags as one. Others would misread "C++".
    use_regex: [key].flat().some((text) => typeof text === 'string' && /^\/.+\/[a-z]*$/s.test(text)),
    extensions: { ...(isRecord(extensions) && extensions), ...own },
  };
}

/** A book whose entries SillyTavern keyed by id, as a card has it. Any other value comes back as it is. */
export function withListedEntries(book: unknown): unknown {
  if (!isRecord(book) || !isRecord(book.entries)) return book;
  return { ...book, entries: Object.values(book.entries).map(fromWorldInfo) };
}

/** Nothing if the entries are of some other kind, which would come in as a book of blanks. */
export function readLorebook(fields: Fields, file: string): Lorebook | undefined {
  const book = respell(fields, ['entries', 'name']);
  if (typeof book.entries !== 'object' || !book.entries) return undefined;
  const listed: unknown[] = Object.values(book.entries);
  const isLore = (entry: unknown): boolean => {
    const known = isRecord(entry) ? respell(entry, ['content', 'key', 'keys', 'constant']) : {};
    return 'content' in known && ('key' in known || 'keys' in known || 'constant' in known);
  };
  if (listed.length > 0 && !listed.some(isLore)) return undefined;
  const entries = listed.map(fromWorldInfo);
  return mendLorebook({ ...book, name: book.name || nameFromFile(file), entries }, file);
}
