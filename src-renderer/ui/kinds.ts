import type { Kind } from '../../src-main/contract/queries';

export const kindLabels: Record<Kind, { name: string; meaning: string }> = {
  answerable: { name: 'Answerable', meaning: 'a good question' },
  setting: { name: 'Setting', meaning: 'outside the world' },
  profile: { name: 'Profile', meaning: 'contradicts the character' },
  fact: { name: 'Fact', meaning: 'a false detail' },
  absent: { name: 'Absent', meaning: 'was not there' },
};
