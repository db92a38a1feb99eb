import { newTerms, terms } from '../../characters/words';
import type { Query } from '../../contract/queries';
import { Drop, required } from '../../writing/drop';
import { textTask } from '../../writing/task';
import type { Attempt, Desk, Draft } from './attempts';
import { differInNegation } from './falsify';

const examples = [
  'Why did you sell the grey horse?',
  'I heard the abbot gave Tam a key.',
  'Where can I buy a lantern?',
];
const voices = [
  [
    'like a hasty gamer',
    'yo why u sell the grey horse',
    'so the abbot gave tam a key huh',
    'need a lantern, where do i buy one',
  ],
  [
    'very politely',
    'May I ask why you sold the grey horse?',
    'Forgive me, but I understand the abbot gave Tam a key.',
    'Could you kindly tell me where to buy a lantern?',
  ],
  [
    'as an order',
    'Explain why you sold the grey horse.',
    'Tell me about the key the abbot gave Tam.',
    'Show me where to buy a lantern.',
  ],
  [
    'rudely',
    'Why on earth did you sell the grey horse, you fool?',
    "Don't play dumb, the abbot gave Tam a key.",
    'Quit stalling. Where do I buy a lantern?',
  ],
  [
    'after an action between asterisks',
    '*frowns* Why did you sell the grey horse?',
    '*whispers* The abbot gave Tam a key.',
    '*looks around* Where might I buy a lantern?',
  ],
].map(([how, ...messages]) =>
  textTask<{ Message: string }>(
    `Say the same thing ${how}. Keep every detail.`,
    messages.map((message, n) => [{ Message: examples[n]! }, message]),
    128,
  ),
);

/** The same query in other players' voices. A conflict has to keep whatever it says that the card does not. */
export function rewordings({ writer, card }: Desk, query: Query): Attempt[] {
  const { question: Message, before, response, evidence, place, topic, written } = query;
  return voices.map((voice) => async () => {
    const question = required(await writer.ask(voice, { Message }), Message).text.trim();
    const lost = newTerms(Message, question);
    const point = query.kind === 'answerable' ? [] : newTerms(Message, card);
    const flipped = voice !== voices[3] && differInNegation(question, Message);
    if (lost.length > terms(Message).size / 2 || lost.some((term) => point.includes(term)) || flipped) {
      throw new Drop('lostPoint', question);
    }
    return { question, before, response, evidence, place, topic, written: written ?? { fact: '' } };
  });
}

const translate = textTask<Record<'Sample' | 'Text', string>>(
  'Put the whole text into the language of the sample.',
  [
    [
      { Sample: 'Orla est forgeronne et vit avec son frère.', Text: 'I heard vous avez un cheval gris.' },
      "On m'a dit que vous avez un cheval gris.",
    ],
    [
      { Sample: 'Bruno ist Müller und wohnt am Fluss.', Text: "No, that's not so. Ich bin groß." },
      'Nein, das stimmt nicht. Ich bin groß.',
    ],
    [
      { Sample: 'Tam vive en la costa y teme al mar.', Text: 'Why do you keep a telephone?' },
      '¿Por qué tienes un teléfono?',
    ],
  ],
  128,
);

/** The frames and seeds are English, so for a card in another language a draft is translated. */
export async function inCardLanguage({ writer, character }: Desk, draft: Draft): Promise<Draft> {
  const Sample = character.description.slice(0, 160);
  const put = async (Text: string): Promise<string> =>
    Text && required(await writer.ask(translate, { Sample, Text }), Text).text.trim();
  const [question, response] = await Promise.all([put(draft.question), put(draft.response)]);
  return { ...draft, question, response };
}
