export interface Parked {
  tokens: number[];
  state: Buffer;
  /** Stays when it is brought back into the context, and is the last to be dropped. */
  held: boolean;
}

/** Decoded prefixes that wait in ordinary memory, within a budget. */
export class Parking {
  /** From least to most recently used. */
  private entries: Parked[] = [];

  constructor(readonly budget: number) {}

  /** Held ones come first: they are shorter, and so cheaper to bring back. */
  get all(): Parked[] {
    return this.entries.toSorted((a, b) => Number(b.held) - Number(a.held));
  }

  add(parked: Parked): void {
    this.entries.push(parked);
    while (this.entries.reduce((sum, { state }) => sum + state.length, 0) > this.budget) {
      const unheld = this.entries.findIndex(({ held }) => !held);
      this.entries.splice(Math.max(0, unheld), 1);
    }
  }

  markUsed(parked: Parked): void {
    this.entries = this.entries.filter((other) => other !== parked);
    if (parked.held) this.entries.push(parked);
  }
}
