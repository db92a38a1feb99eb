import { textTask } from '../writing/task';
import type { Writer } from '../writing/writer';
import type { Character } from './character';
import { namePattern } from './names';
import { newTerms } from './words';

type Person = 'first' | 'second';

/** The character is always called this before the model sees it, so that the examples fit every character. */
const standIn = 'Robin';

const cases: [string, string, string][] = [
  [
    'Robin keeps her tools in a chest and never lends them.',
    'I keep my tools in a chest and never lend them.',
    'You keep your tools in a chest and never lend them.',
  ],
  [
    'When the dam broke, Mayor Hale sent Robin to the mill. He found it flooded, and Hale lost his temper.',
    'When the dam broke, Mayor Hale sent me to the mill. I found it flooded, and Hale lost his temper.',
    'When the dam broke, Mayor Hale sent you to the mill. You found it flooded, and Hale lost his temper.',
  ],
  [
    'Robin and her aunt Edda rowed to the reef, where Edda lost her hat.',
    'My aunt Edda and I rowed to the reef, where Edda lost her hat.',
    'You and your aunt Edda rowed to the reef, where Edda lost her hat.',
  ],
  [
    'Robin, a smith by trade, has never married, and the guild pays him in salt.',
    'I, a smith by trade, have never married, and the guild pays me in salt.',
    'You, a smith by trade, have never married, and the guild pays you in salt.',
  ],
];

const tasks = {
  first: textTask<{ Text: string }>(
    `You are ${standIn}. Rewrite the text with "I", "me" and "my" in place of ${standIn}. Change nothing else.`,
    cases.map(([Text, first]) => [{ Text }, first]),
    96,
  ),
  second: textTask<{ Text: string }>(
    `Rewrite the text with "you" and "your" in place of ${standIn}. Change nothing else.`,
    cases.map(([Text, , second]) => [{ Text }, second]),
    96,
  ),
};

const pronoun = /\b(?:he|she|him|his|her|himself|herself)\b/i;
const forms = {
  first: { subject: 'I', possessive: 'my', is: 'am', was: 'was' },
  second: { subject: 'You', possessive: 'your', is: 'are', was: 'were' },
};

/** Most short facts need no model: the character owns something, or is the subject of a single verb. */
function retellByRule(text: string, person: Person): string | undefined {
  const { subject, possessive, is, was } = forms[person];
  const owned = text
    .replace(new RegExp(`${standIn}['’]s\\b`, 'g'), possessive)
    .replace(/(?<=^|[.!?] )(?:my|your)/g, (word) => word[0]!.toUpperCase() + word.slice(1));
  if (pronoun.test(text)) return undefined;
  if (!owned.includes(standIn)) return owned;
  const [, partner, deed = ''] =
    new RegExp(`^${standIn} and ((?:the )?\\p{Lu}[\\p{L}. ]{0,30}?) (\\p{Ll}.*)`, 'u').exec(owned) ?? [];
  if (partner && !deed.includes(standIn))
    return person === 'first'
      ? `${partner[0]!.toUpperCase()}${partner.slice(1)} and I ${deed}`
      : `You and ${partner} ${deed}`;
  const [, lead = '', adverb = '', verb, rest = ''] =
    new RegExp(
      `^([^,]*, |.*?[.!?] )?${standIn} ((?:\\w+ly|never|also|once|still|always|often|now|sometimes|seldom|no longer|then|later|just|even) )?([a-z]+)\\b(.*)`,
    ).exec(owned) ?? [];
  // An unknown adverb would pass for the verb, which then shows as the next word.
  const unsure = !/(?:s|ed)$/.test(verb ?? '') && /^ (?!this |as )[a-z]+s\b/.test(rest);
  if (
    !verb ||
    unsure ||
    /^(?:and|or|of|the)$/.test(verb) ||
    (lead + rest).includes(standIn) ||
    /(?:\band|\bbut|,) (?:\w+ )?[a-z]+s\b|^['’]/.test(rest)
  )
    return undefined;
  const irregular: Record<string, string> = { is, was, has: 'have', does: 'do', goes: 'go' };
  const agreed = irregular[verb] ?? verb.replace(/(?<=..)ies$/, 'y').replace(/(?<=ss|sh|ch|x)es$|(?<!s)s$/, '');
  return `${lead}${lead.endsWith(', ') ? subject.replace('Y', 'y') : subject} ${adverb}${agreed}${rest}`;
}

/**
 * A text about the character, as it would say it or as one would say it to it. Nothing if the model changed more
 * than the person. The model never sees the player's message, so it cannot take a false detail from there.
 */
export async function retell(
  writer: Writer,
  character: Character,
  original: string,
  person: Person,
): Promise<string | undefined> {
  const Text = original.replace(namePattern(character), standIn);
  if (Text === original) return original;
  // Somebody else of that name could not be told from the character.
  if (original.replace(namePattern(character), '').includes(standIn)) return undefined;
  const text = retellByRule(Text, person) ?? (await writer.ask(tasks[person], { Text }))?.text.trim() ?? '';
  const sound =
    newTerms(text, `${Text} myself`).length <= 1 && newTerms(Text, `${text} ${standIn} herself himself`).length <= 1;
  return text && sound && !text.includes(standIn) ? text : undefined;
}
