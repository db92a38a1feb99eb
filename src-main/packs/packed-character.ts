import { characterFromCard } from '../characters/character';
import type { Speaker } from '../chat/turn';
import type { Pack, PackedCharacter } from '../contract/packs';
import { mixed, type TakenRole } from '../roles/mixing';
import type { WithVectors } from '../store/vector-document';
import { unpackVectors } from '../tuning/tuning';

/** A packed character, ready to be given an engine. */
export type Actor = Required<Omit<Speaker, 'engine'>> & { id: string; name: string; packed: PackedCharacter };

export function floatsOf({ floats }: WithVectors<Pack>, packed: Pick<PackedCharacter, 'floats'>): Float32Array {
  return floats.subarray(packed.floats.start, packed.floats.end);
}

export function packedRoles(pack: WithVectors<Pack>, { roles }: PackedCharacter): TakenRole[] {
  return roles.map((role) => ({
    name: role.name,
    strength: role.strength,
    steering: { layers: role.layers, vectors: floatsOf(pack, role) },
  }));
}

export function actorsOf(pack: WithVectors<Pack>): Actor[] {
  return pack.record.characters.map((packed) => {
    const { id, name, card, profile, tuning, pins } = packed;
    const vectors = unpackVectors({ record: { ...tuning, model: pack.record.model }, floats: floatsOf(pack, packed) });
    const character = { ...characterFromCard(id, card), profile };
    return {
      id,
      name,
      packed,
      character,
      pins,
      tuning: { ...vectors, record: tuning, roles: mixed(packedRoles(pack, packed)) },
    };
  });
}
