import { z } from 'zod';
import { Drop } from './drop';
import type { Task } from './task';
import type { Writer } from './writer';

const cases = [
  ['Orla, a smith, keeps her tools in an oak chest that her brother made.', 'Orla is a smith.', 'yes'],
  ['The mayor sent you to the mill.', 'The mayor sent you to the harbour.', 'no'],
  ['The granary burned after lightning struck it, and two mules died.', 'Lightning struck the granary.', 'yes'],
  ['Tam sold the boat to Edda, who lives in Karsk.', 'Tam lives in Karsk.', 'no'],
  ['You are fond of your old horse.', 'You like your aged horse.', 'yes'],
  ['You crossed the moor.', 'You and a wolf crossed the moor.', 'no'],
  ['Bruno, soaked and furious, dragged the cart out of the ford.', 'Bruno Weiss pulled out the cart.', 'yes'],
] as const;

const compare: Task<Record<'Text' | 'Claim', string>, { answer: 'yes' | 'no' }> = {
  instruction: 'Does the text say what the claim says?',
  examples: cases.map(([Text, Claim, answer]) => [{ Text, Claim }, { answer }]),
  output: z.object({ answer: z.enum(['yes', 'no']) }),
  maxTokens: 16,
  // Left alone, SmolLM2 says no to half of all true claims. A model that is sure of its answer is not moved by this.
  favour: { word: 'yes', by: 1.7 },
};

/** Is the evidence really there? */
export async function judgeSupport(writer: Writer, Text: string, Claim: string): Promise<void> {
  if ((await writer.ask(compare, { Text, Claim }))?.answer !== 'yes') throw new Drop('judgedUnsupported', Claim);
}

/** Could one tell from the evidence that the claim is false? */
export async function judgeConflict(writer: Writer, Text: string, Claim: string): Promise<void> {
  if ((await writer.ask(compare, { Text, Claim }))?.answer !== 'no') throw new Drop('judgedUnclear', Claim);
}
