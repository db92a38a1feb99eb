// The entry of an exported server, which carries nothing of the studio.
import { Command } from 'commander';
import { port } from '../cli/whole-number';
import { oneLineErrors, runProgram } from '../cli/program';
import { withServerOptions } from './options';
import { servePack, type ServeOptions } from './serve';

await runProgram(
  withServerOptions(new Command('offbook-server').configureOutput(oneLineErrors))
    .option('--port <n>', '0 takes any free port', port)
    .option('--json', 'print {url, port} when ready')
    .action((folder: string, options: ServeOptions) => servePack(folder, options)),
);
