import type { Job } from '../contract/progress';
import type { Candidate } from '../contract/roles';
import type { Reader } from '../tuning/readings';
import type { Directions } from './directions';

export function pickByWording(
  reader: Reader,
  directions: Directions,
  prompts: string[],
  generic: string[],
  job: Job,
): Promise<Candidate> {
  return Promise.resolve({ layer: 12, position: -1, coefficient: 1 });
}
