import { fold } from '../contract/lookup';
import type { PlayerMessage, Query } from '../contract/queries';
import { digest } from '../store/digest';

/** Whoever wrote a query may know its topic. */
export type UnplacedQuery = Omit<Query, 'topic' | 'split'> & { topic?: string };

/** The same message in the same place is the same query, whatever its label. */
export function queryId({ question, before }: PlayerMessage): string {
  const bare = (text: string): string => fold(text).replace(/(?<=[^.!?…\s])[.!?…\s]+$/, '');
  return digest([bare(question), bare(before?.message ?? '')], 12);
}
