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

/** In bytes, which follow tokens across scripts better than characters do. */
const longest = { profile: 5000, message: 1800, reply: 1500, other: 700 };

/** Cuts the middle, as a profile ends with the personality and the way of talking. */
function clip(text: string, most: number): string {
  const share = most / Buffer.byteLength(text);
  const half = Math.floor((text.length * share) / 2);
  return share >= 1 ? text : `${text.slice(0, half)} … ${text.slice(-half)}`;
}

export const profileOf = ({ profile }: Character): string =>
  `The character was given this part:\n\n${clip(profile, longest.profile)}`;

/** What a judge is shown. The reply comes last, so that all replies to one query share the rest. */
export function briefFor(character: Character, { query, reply }: Case): Fields & { Reply: string } {
  const { kind, question, before, response, evidence } = query;
  const lore = checkedLore(character, historyOf(query), question);
  const facts = lore?.includes(evidence) && lore.length <= longest.other ? lore : evidence || lore;
  return {
    ...(facts && { Facts: clip(facts, longest.other) }),
    ...(before && {
      'Player, before': clip(before.message, longest.other),
      'Character, before': clip(before.reply, longest.other),
    }),
    Player: clip(question, longest.message),
    'The character should': expectations[kind],
    ...(response && { 'A good reply': clip(response, longest.other) }),
    Reply: clip(reply.replace(/\s+/g, ' '), longest.reply).trim() || '(silence)',
  };
}
