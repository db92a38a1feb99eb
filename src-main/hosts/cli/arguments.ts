import { InvalidArgumentError, Option, type Command } from 'commander';
import type * as Commands from './commands';

export function number(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('Give a number, such as 0.5.');
  return Number(text);
}

/** "5%" and "0.05" both mean one in twenty. A bare number of 1 or more could mean either, so it is refused. */
export function share(text: string): number {
  const value = text.endsWith('%') ? number(text.slice(0, -1)) / 100 : number(text);
  if (value < 0 || value > 1 || (value === 1 && !text.endsWith('%')))
    throw new InvalidArgumentError('Give a share such as 5% or 0.05.');
  return value;
}

export const lowerCase = (text: string): string => text.toLowerCase();

/** Loads the features only when a command runs, which keeps `--help` instant. */
export function run(name: keyof typeof Commands): (this: Command) => Promise<void> {
  return async function () {
    const [commands, { withSession }] = await Promise.all([import('./commands'), import('./session')]);
    const options = this.optsWithGlobals();
    await withSession(options, (session) => commands[name](session, this.processedArgs as never, options as never));
  };
}

export function onModel(parent: Command, name: string, description: string): Command {
  return withTuningOptions(
    parent
      .command(name)
      .description(description)
      .allowExcessArguments(false)
      .argument('<character>', 'an id or a unique name'),
  );
}

export function withTuningOptions(command: Command): Command {
  return command
    .requiredOption('--model <model>', 'an id or a unique name')
    .addOption(new Option('--method <method>', 'full, single-pass or paper').argParser(lowerCase));
}
