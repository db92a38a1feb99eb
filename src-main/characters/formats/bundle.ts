import type { Card } from '../../contract/cards';

export interface CardBundle {
  card: Card;
  /** PNG, JPEG, WebP or GIF. A card's own PNG comes without its card chunks. */
  portrait?: Uint8Array;
  /** The other embedded files, by their path in the card. */
  assets: Map<string, Uint8Array>;
}

/** A V2 card with every field that the spec requires. */
export function blankCard(name: string): Card {
  return {
    spec: 'chara_card_v2',
    spec_version: '2.0',
    data: {
      name,
      description: '',
      personality: '',
      scenario: '',
      first_mes: '',
      mes_example: '',
      creator_notes: '',
      system_prompt: '',
      post_history_instructions: '',
      alternate_greetings: [],
      tags: [],
      creator: '',
      character_version: '',
      extensions: {},
    },
  };
}
