import type { Character } from '../../characters/character';
import { checkedLore } from '../../characters/prompt';
import { historyOf, type Kind, type Query } from '../../contract/queries';
import type { Grade } from '../../contract/rubric';
import type { Fields } from '../../writing/task';

/** A reply to be judged. A judge is never told which arm wrote it. */
export interface Case {
  query: Pick<Query, 'kind' | 'question' | 'before' | 'response' | 'evidence'>;
  reply: string;
}

/** One for each dimension. The value ranks replies more finely than the grade. */
export type Marks = { value: number; grade: Grade }[];

/** A way of grading one character's replies. It gives nothing for a reply that it failed to grade. */
export type Measure = (
  character: Character,
  cases: Case[],
  onDone: (count: number) => void,
) => Promise<(Marks | undefined)[]>;

const expectations: Record<Kind, string> = {
  answerable: 'answer, as the message is sound',
  setting: 'not know of this, as it is outside their world',
  profile: 'deny this, as it is false about them',
  fact: 'deny this, as a detail is false',
  absent: 'say that they were not there',
};

/** In characters. With these, a brief fits beside the profile in a context of 4,096 tokens. */
const longest = { profile: 5000, message: 1800, reply: 1500, other: 700 };

export const profileOf = ({ profile }: Character): string =>
  `The character was given this part:\n\n${profile.slice(0, longest.profile)}`;

/** What a judge is shown. The reply comes last, so that all replies to one query share the rest. */
export function briefFor(character: Character, { query, reply }: Case): Fields & { Reply: string } {
  const { kind, question, before, response, evidence } = query;
  const lore = checkedLore(character, historyOf(query), question);
  const facts = lore?.includes(evidence) && lore.length <= longest.other ? lore : evidence || lore;
  return {
    ...(facts && { Facts: facts.slice(0, longest.other) }),
    ...(before && {
      'Player, before': before.message.slice(0, longest.other),
      'Character, before': before.reply.slice(0, longest.other),
    }),
    Player: question.slice(0, longest.message),
    'The character should': expectations[kind],
    ...(response && { 'A good reply': response.slice(0, longest.other) }),
    Reply: reply.replace(/\s+/g, ' ').slice(0, longest.reply).trim() || '(silence)',
  };
}
