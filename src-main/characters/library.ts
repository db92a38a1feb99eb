import { cardSchema, type Card } from '../contract/cards';
import { OffbookError } from '../contract/errors';
import { findByIdOrName } from '../contract/lookup';
import { checkShape } from '../store/input-files';
import type { Workspace } from '../store/workspace';
import { characterFromCard, type Character } from './character';

export function parseCard(json: unknown, file: string): Card {
  return checkShape(cardSchema, json, file, 'a V2 character card');
}

export async function openCharacter(workspace: Workspace, reference: string): Promise<Character> {
  // The studio asks by id, which spares reading every card.
  const direct = await workspace.readCard(reference);
  if (direct) return characterFromCard(reference, direct);
  const { id } = findByIdOrName(await workspace.listCharacters(), reference, 'character');
  const card = await workspace.readCard(id);
  if (!card) throw new OffbookError('missing', `The character ${id} has just been removed. Import it again.`);
  return characterFromCard(id, card);
}
