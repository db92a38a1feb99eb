import { InvalidArgumentError } from 'commander';

export function wholeNumber(least: number, most: number, noun = 'whole number'): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a ${noun} from ${least} to ${most}.`);
  };
}

export const port = wholeNumber(0, 65535, 'port');
