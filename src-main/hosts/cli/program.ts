import type { Command, OutputConfiguration } from 'commander';
import type { Failure } from '../../contract/errors';
import { printable } from './printable';

function report({ kind, message }: Failure): void {
  const error = printable(message).replace(/\s*\n\s*/g, ' ');
  console.error(error);
  if (process.argv.includes('--json')) console.log(JSON.stringify({ error, kind }));
}

export const oneLineErrors: OutputConfiguration = {
  outputError: (text) => report({ kind: 'input', message: `${text.trim()} (see --help)` }),
};

export async function runProgram(program: Command): Promise<void> {
  try {
    await program.parseAsync();
  } catch (error) {
    const failure = (await import('../../contract/errors')).toFailure(error);
    report(failure);
    process.exitCode = failure.kind === 'cancelled' ? 130 : 1;
  }
}
