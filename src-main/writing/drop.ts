import type { DropReason } from '../contract/writing';

/** Thrown by a filter, to end the steps for one query or event and say why. */
export class Drop extends Error {
  constructor(
    readonly reason: DropReason,
    readonly text: string,
  ) {
    super(reason);
  }
}

/** `about` is what the step was working on. */
export function required<Answer>(answer: Answer | undefined, about: string): Answer {
  if (answer === undefined) throw new Drop('noAnswer', about);
  return answer;
}
