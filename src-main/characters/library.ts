import { cardSchema, type Card } from '../contract/cards';
import { findByIdOrName } from '../contract/lookup';
import { checkShape } from '../store/input-files';
import { justRemoved, type Workspace } from '../store/workspace';
import { characterFromCard, type Character } from './character';

export function parseCard(json: unknown, file: string): Card {
  return checkShape(cardSchema, json, file, 'a character card');
}

export async function openCard(workspace: Workspace, reference: string): Promise<{ id: string; card: Card }> {
  // The studio asks by id, which spares reading every card.
  const direct = await workspace.readCard(reference);
  if (direct) return { id: reference, card: direct };
  const { id } = findByIdOrName(await workspace.listCharacters(), reference, 'character');
  const card = await workspace.readCard(id);
  if (!card) throw justRemoved(id);
  return { id, card };
}

export async function openCharacter(workspace: Workspace, reference: string): Promise<Character> {
  const { id, card } = await openCard(workspace, reference);
  return characterFromCard(id, card);
}
