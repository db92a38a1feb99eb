import { z } from 'zod';

// Loose, and lenient about null and about "" for a number, because cards come from many tools and must come out as
// they went in.
const text = z.string().nullish();
const texts = z.array(z.string()).nullish();
const flag = z.boolean().nullish();
const count = z.union([z.number(), z.string()]).nullish();
const extensions = z.record(z.string(), z.unknown()).nullish();

const cardEntrySchema = z.looseObject({
  keys: texts,
  secondary_keys: texts,
  content: text,
  name: text,
  comment: text,
  enabled: flag,
  constant: flag,
  selective: flag,
  case_sensitive: flag,
  use_regex: flag,
  insertion_order: count,
  priority: count,
  position: count,
  extensions,
});
export type CardEntry = z.infer<typeof cardEntrySchema>;

export const lorebookSchema = z.looseObject({
  name: text,
  scan_depth: count,
  token_budget: count,
  recursive_scanning: flag,
  entries: z.array(cardEntrySchema).nullish(),
});
export type Lorebook = z.infer<typeof lorebookSchema>;

/** A V2 or V3 card. */
export const cardSchema = z.looseObject({
  spec: z.string(),
  data: z.looseObject({
    name: z.string().regex(/\S/, 'is empty'),
    nickname: text,
    description: text,
    personality: text,
    scenario: text,
    first_mes: text,
    alternate_greetings: texts,
    group_only_greetings: texts,
    mes_example: text,
    system_prompt: text,
    post_history_instructions: text,
    creator: text,
    creator_notes: text,
    character_version: count,
    tags: texts,
    character_book: lorebookSchema.nullish(),
  }),
});
export type Card = z.infer<typeof cardSchema>;

export const cardFormats = ['v2.json', 'v3.json', 'v2.png', 'v3.png', 'charx'] as const;
export type CardFormat = (typeof cardFormats)[number];

/** Where in a source a piece of text lies, in UTF-16 code units. */
export const placeSchema = z.object({
  source: z.string().regex(/^\w+$/),
  start: z.number().int(),
  end: z.number().int(),
});
export type Place = z.infer<typeof placeSchema>;

const storyEventSchema = z.object({
  place: placeSchema,
  /** The source's file name. */
  title: z.string(),
  present: z.array(z.string()),
});
export type StoryEvent = z.infer<typeof storyEventSchema>;

/** A lore entry that was drawn from a source says so in its extensions, where other tools leave it alone. */
export function eventOf({ extensions }: CardEntry): StoryEvent | undefined {
  return extensions?.offbook_event ? storyEventSchema.safeParse(extensions.offbook_event).data : undefined;
}
