import { promptingArm, tunedArm } from '../../src-main/contract/evaluations';
import type { Kind } from '../../src-main/contract/queries';

const fixed: Record<string, string> = { profile: 'muted', [promptingArm]: 'good', [tunedArm]: 'conflict' };
const spare = ['third', 'fourth', 'fifth', 'ink'];

/** The usual three arms keep their colours, whatever else is in the run. */
export function armColours(arms: { name: string }[]): string[] {
  let next = 0;
  return arms.map(({ name }) => `var(--${fixed[name] ?? spare[next++ % spare.length]})`);
}

export const kindColours: Record<Kind, string> = {
  answerable: 'var(--good)',
  setting: 'var(--conflict)',
  profile: 'var(--third)',
  fact: 'var(--fourth)',
  absent: 'var(--fifth)',
};
