import { digest } from '../store/digest';

export const playerName = 'Player';

export interface MacroValues {
  /** What `{{char}}` becomes. */
  name: string;
  /** What `{{original}}` becomes. */
  original?: string;
  /** Varies `{{random}}` and `{{roll}}`. Without it they fall the same way every time, as `{{pick}}` always does. */
  turn?: string;
  /** Spells out `{{hidden_key}}`, for the text that recursive lore scans. */
  showHiddenKeys?: boolean;
}

/** Deeper braces are left as they are, which keeps the work linear. */
const deepestMacro = 8;

function expand(body: string, values: MacroValues, draw: (sides: number, varies: boolean) => number): string {
  if (body.startsWith('//')) return '';
  const [, name = '', separator, argument = ''] = /^\s*(\w+)\s*(?:(::?)(.*))?$/s.exec(body) ?? [];
  const macro = name.toLowerCase() + (separator ? ':' : '');
  const sides = Number(/^\s*d?([1-9]\d{0,8})\s*$/i.exec(argument)?.[1]);
  if (macro === 'char') return values.name;
  if (macro === 'user') return playerName;
  if (macro === 'original') return values.original ?? '';
  if (macro === 'comment:') return '';
  if (macro === 'hidden_key:') return values.showHiddenKeys ? argument : '';
  if (macro === 'reverse:') return [...argument].reverse().join('');
  if (macro === 'roll:' && sides) return String(draw(sides, true) + 1);
  if (macro !== 'random:' && macro !== 'pick:') return `{{${body}}}`;
  const choices = argument.split(argument.includes('::') ? '::' : /(?<!\\),/);
  return choices[draw(choices.length, macro === 'random:')]!.replaceAll('\\,', ',').trim();
}

/** Fills the macros of the V2 and V3 specifications, innermost first. What a macro gives is not read again. */
export function fillMacros(text: string, values: MacroValues): string {
  let seed: string | undefined;
  const open = [''];
  const append = (piece: string): void => void (open[open.length - 1] += piece);
  for (const [place, piece] of text.split(/(\{\{(?!\{)|\}\}|<(?:bot|char|user)>)/i).entries()) {
    const draw = (sides: number, varies: boolean): number =>
      parseInt(digest([(seed ??= digest(text)), place, varies && values.turn], 12), 16) % sides;
    if (piece === '{{' && open.length <= deepestMacro) open.push('');
    else if (piece === '}}' && open.length > 1) append(expand(open.pop()!, values, draw));
    else if (place % 2 === 1 && piece.startsWith('<')) append(/user/i.test(piece) ? playerName : values.name);
    else append(piece);
  }
  return open.join('{{').replaceAll('\r\n', '\n').trim();
}
