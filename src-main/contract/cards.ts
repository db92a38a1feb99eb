import { z } from 'zod';

// Loose, and lenient about null, because cards come from many tools and unknown fields must survive.
const text = z.string().nullish();
const flag = z.boolean().nullish();

const loreEntrySchema = z.looseObject({
  keys: z.array(z.string()).nullish(),
  content: text,
  enabled: flag,
  constant: flag,
});

export const cardSchema = z.looseObject({
  spec: z.string(),
  data: z.looseObject({
    name: z.string().regex(/\S/, 'is empty'),
    description: text,
    personality: text,
    scenario: text,
    mes_example: text,
    system_prompt: text,
    post_history_instructions: text,
    character_book: z.looseObject({ entries: z.array(loreEntrySchema).nullish() }).nullish(),
  }),
});
export type Card = z.infer<typeof cardSchema>;
