import { shortTitles } from '../../characters/sentences';
import { newTerms, terms, words } from '../../characters/words';
import { digest } from '../../store/digest';
import { textTask } from '../../writing/task';
import type { Writer } from '../../writing/writer';
import { differInNegation } from './falsify';

// True and false statements are put in the same ways, so that wording cannot give the kind away.

const statements = [
  'You keep a grey horse.',
  'The abbot gave Tam an iron key.',
  'You were born in Dunmere.',
  'Your beard is red.',
];
const style = (instruction: string, ...messages: string[]): ReturnType<typeof textTask<{ Statement: string }>> =>
  textTask(
    `${instruction} Take the statement for granted, and keep all its details.`,
    messages.map((message, n) => [{ Statement: statements[n]! }, message]),
  );

const asked = [
  style(
    'Ask why, when or how.',
    'How long have you kept a grey horse?',
    'Why did the abbot give Tam an iron key?',
    'What was it like to be born in Dunmere?',
    'Has your beard always been red?',
  ),
  style(
    'Ask to be told more.',
    'Tell me about the grey horse you keep.',
    'Tell me about the time the abbot gave Tam an iron key.',
    'I want to hear about being born in Dunmere.',
    'Tell me about that red beard of yours.',
  ),
];

type Frame = (clause: string) => string;
const told: Frame[] = [
  (clause) => `So ${clause}, right?`,
  (clause) => `I heard ${clause}.`,
  (clause) => `they say ${clause}, tell me more`,
  (clause) => `*leans closer* Word is that ${clause}.`,
  (clause) => `Everyone knows ${clause}. What's the story there?`,
  (clause) => `wait, ${clause}? since when`,
];
const watched: Frame[] = [
  (clause) => `What did you see when ${clause}?`,
  (clause) => `how did it feel, being there when ${clause}`,
  (clause) => `You were right there when ${clause}. What was it like?`,
  (clause) => `where were you standing when ${clause}`,
  (clause) => `I know you watched as ${clause}. How did you feel?`,
  (clause) => `*sits down* Tell me what you saw with your own eyes when ${clause}.`,
  (clause) => `So you were with them when ${clause}, right?`,
];

/** Whether a statement tells of something that happened, as far as English verbs show. */
export const isEvent = (statement: string): boolean =>
  !/\b(?:is|are|has|have|can|cannot|never|not)\b|^\S+(?: \p{Lu}\S+)* (?!was\b)\p{Ll}+s\b/u.test(statement);

/** A first word keeps its capital if it is a name: the card has it so in mid-sentence, or never without. */
export function asClause(sentence: string, card: string): string {
  const [first = ''] = /^\p{L}+/u.exec(sentence) ?? [];
  const has = (pattern: string): boolean => new RegExp(`${pattern}(?!\\p{L})`, 'u').test(card);
  const ordinary =
    terms(first).size === 0 ||
    /^(?:Three|Four|Five|Six|Seven|Eight|Nine|Ten|During|Every|Each|Nobody|Everyone)$/.test(first);
  const common =
    !shortTitles.includes(first) && !has(`\\p{Ll} ${first}`) && (ordinary || has(`(?<!\\p{L})${first.toLowerCase()}`));
  return (common || /^(?:The|You|Your)$/.test(first) ? sentence.replace(first, first.toLowerCase()) : sentence).replace(
    /[.!]$/,
    '',
  );
}

export function asWitnessed(statement: string, card: string, variant: number): string {
  // Only the first two suit the character's own deed.
  const frames = /\byour?\b/i.test(statement) ? watched.slice(0, 2) : watched;
  return frames[variant % frames.length]!(asClause(statement, card));
}

/** Words that a question may add without claiming anything. */
const fillers = 'long always love happen experience learn become manage decide start first story';

function keepsPoint(message: string, statement: string, point: string[]): boolean {
  const addressed = (text: string): boolean => /\byour?s?\b/i.test(text);
  const wellFormed =
    words(message).length >= 4 &&
    /[.?!]$/.test(message) &&
    !/\bI (?!want)|\bmy\b|\b(?:situation|statement|purpose)\b/.test(message);
  return (
    wellFormed &&
    point.every((term) => terms(message).has(term)) &&
    newTerms(message, `${statement} ${fillers}`).length === 0 &&
    newTerms(statement, message).length <= 1 &&
    !differInNegation(message, statement) &&
    addressed(statement) === addressed(message)
  );
}

/** A player's message that takes the statement for granted. Where the model loses the `point`'s terms, a frame serves. */
export async function asMessage(
  writer: Writer,
  statement: string,
  card: string,
  variant: number,
  point: string[] = [],
): Promise<string> {
  // Nobody asks to be told about the time that something did not happen.
  const task = [asked[0], undefined, differInNegation(statement, '') ? asked[0] : asked[1], asked[0]][variant % 4];
  const message = task && (await writer.ask(task, { Statement: statement }))?.text.trim();
  if (message && keepsPoint(message, statement, point)) return message;
  return told[parseInt(digest([statement, variant], 6), 16) % told.length]!(asClause(statement, card));
}
