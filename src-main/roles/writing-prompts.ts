import { words } from '../characters/words';
import { OffbookError } from '../contract/errors';
import { startStage, type Job } from '../contract/progress';
import { promptsPerRole, type Role } from '../contract/roles';
import { textTask } from '../writing/task';
import type { Writer } from '../writing/writer';
import { paperRoleNamed } from './catalogue';
import { distinct, fewestPrompts } from './prompt-file';

/** The generic prompts start with the first eight equally often, so that an opening leaves no trace in a direction. */
const taskTypes = ['Write', 'Explain', 'Design', 'What is', 'How to', 'Describe', 'Compare', 'List'];
const spareTaskTypes = ['Suggest', 'Why does', 'Outline', 'Identify', 'When should', 'Recommend', 'Summarize', 'Which'];
const longestInWords = 20;

/** The writer is greedy, so variety has to come from what it is given. */
const aspects = [
  'the main tools',
  'the materials',
  'the most common job',
  'the hardest job',
  'putting faults right',
  'the dangers',
  'training a beginner',
  'judging quality',
  'the workplace',
  'preparing for work',
  'an old method',
  'a rare skill',
  'the people served',
  'supplies and prices',
  'an urgent job',
  'care of equipment',
];

const personaTask = textTask<Record<'Occupation' | 'Aspect', string>>(
  'Describe in one short phrase a person of this occupation. Name concrete things from this aspect of their work.',
  [
    [
      { Occupation: 'beekeeper', Aspect: 'the main tools' },
      'A beekeeper who calms hives with a smoker and lifts frames with a hive tool',
    ],
    [
      { Occupation: 'sailor', Aspect: 'the dangers' },
      'A sailor who reefs the sails before a gale and watches for hidden shoals',
    ],
    [
      { Occupation: 'tailor', Aspect: 'judging quality' },
      'A tailor who checks the weave of wool cloth and the stitching of seams',
    ],
  ],
  40,
);

const promptTask = textTask<Record<'Persona' | 'Start with', string>>(
  'Write a prompt that this persona would likely ask, about the details of their work. Start with the given words. Keep it specific and under 15 words.',
  [
    [
      { Persona: 'A beekeeper who calms hives with a smoker', 'Start with': 'Explain' },
      'Explain why cool smoke keeps guard bees from stinging.',
    ],
    [
      { Persona: 'A sailor who reefs the sails before a gale', 'Start with': 'How to' },
      'How to reef a mainsail in rising wind and heavy swell?',
    ],
    [
      { Persona: 'A tailor who checks the weave of wool cloth', 'Start with': 'Design' },
      'Design a tweed waistcoat pattern that wastes little cloth.',
    ],
    [
      { Persona: 'A baker who keeps a sourdough starter', 'Start with': 'Write' },
      'Write a feeding schedule for a sluggish rye starter.',
    ],
  ],
  40,
);

async function personasFor(writer: Writer, { name, description }: Omit<Role, 'prompts'>, job: Job): Promise<string[]> {
  const shipped = description ? undefined : await paperRoleNamed(name);
  if (shipped) return shipped.personas;
  startStage(job, 'Thinking of people who do this work');
  const Occupation = description ? `${name} (${description})` : name;
  const written = await Promise.all(aspects.map((Aspect) => writer.ask(personaTask, { Occupation, Aspect })));
  return distinct(written.map((answer) => answer?.text.trim() || `A ${Occupation}`));
}

/** Section 3.1 of the paper, but with every pairing of a persona and a task type where it draws them at random. */
export async function writePrompts(writer: Writer, role: Omit<Role, 'prompts'>, job: Job): Promise<string[]> {
  const personas = await personasFor(writer, role, job);
  const pairs = [...taskTypes, ...spareTaskTypes].flatMap((type) =>
    personas.map((Persona) => ({ Persona, 'Start with': type })),
  );
  const examples = new Set(promptTask.examples.map(([, { text }]) => text));
  const advance = startStage(job, 'Writing what they would ask', promptsPerRole);
  let prompts: string[] = [];
  const write = async (pair: (typeof pairs)[number]): Promise<string[]> => {
    const text = (await writer.ask(promptTask, pair))?.text.trim() ?? '';
    const { length } = words(text);
    const keepsTheRules =
      text.toLowerCase().startsWith(pair['Start with'].toLowerCase()) && length >= 4 && length <= longestInWords;
    return keepsTheRules && !examples.has(text) ? [text] : [];
  };
  while (prompts.length < promptsPerRole && pairs.length > 0) {
    const written = await Promise.all(pairs.splice(0, 24).map(write));
    prompts = distinct([...prompts, ...written.flat()]).slice(0, promptsPerRole);
    advance(prompts.length);
  }
  if (prompts.length >= fewestPrompts) return prompts;
  throw new OffbookError(
    'model',
    `The model wrote only ${prompts.length} usable prompts for "${role.name}". Use a larger one, or give a file of prompts.`,
  );
}
