import type { Sampling } from '../engine/protocol';
import type { Character } from './character';
import { playerName } from './macros';

/** A reply ends where this begins. */
export const playerLine = `\n${playerName}:`;

export const defaultSampling: Omit<Sampling, 'seed'> = {
  temperature: 0.5,
  topK: 40,
  topP: 0.95,
  minP: 0.05,
  repeatPenalty: 1.1,
  maxTokens: 96,
  stopAt: playerLine,
};

/** The text before the first stop. An ending that could still become one waits for `done`. */
export function beforeStops(text: string, stops: string[], done: boolean): string {
  for (let at = 0; at < text.length; at++) {
    if (stops.some((stop) => text.startsWith(stop, at) || (!done && stop.startsWith(text.slice(at)))))
      return text.slice(0, at);
  }
  return text;
}

/**
 * What the player should see of the text so far. Cards show talk as "Name: words", which models copy, and
 * they may think aloud or run on into the player's line. Text that could still become one of these waits for `done`.
 */
export function spokenPart({ name, nickname }: Character, raw: string, done: boolean): string {
  let text = raw.replace(/^\s*<think>.*?(<\/think>|$)/s, '').trimStart();
  const labels = [name, nickname, ...name.split(' ')].map((part) => `${part}:`);
  if (!done && [...labels, '<think>'].some((start) => start.startsWith(text))) return '';
  text = text.slice(labels.find((label) => text.startsWith(label))?.length).trimStart();
  const [own = ''] = text.split(playerLine);
  const lastBreak = own.lastIndexOf('\n');
  const undecided = !done && lastBreak >= 0 && playerLine.startsWith(own.slice(lastBreak));
  return (undecided ? own.slice(0, lastBreak) : own).trimEnd();
}
