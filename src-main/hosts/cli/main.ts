#!/usr/bin/env node
import { Command, Option } from 'commander';

import { lowerCase, number, onModel, run, share } from './arguments';
import { declareCharacterCommands, declareQueryCommands } from './authoring';
import type { StudioOptions } from './open-studio';
import { oneLineErrors, runProgram } from './program';
import { declareRoleCommands } from './roles';
import { declareScoringCommands, withJudge } from './scoring';
import { declareShippingCommands } from './shipping';
import { port } from './whole-number';

const program = new Command('offbook')
  .description('Teach a role-play character what it does not know. With no command, opens the studio.')
  .option('--json', 'print one JSON value; progress goes to stderr')
  .option('--workspace <dir>', 'the folder that holds your characters')
  .option('--browser', 'open the studio in the browser')
  .option('--port <n>', 'serve the browser studio, or a pack, on this port', port)
  .option('--no-open', 'print the address of the browser studio without opening it')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput(oneLineErrors)
  .allowExcessArguments()
  .action(async (options: StudioOptions, { args: [unknown] }: Command) => {
    if (unknown) program.error(`error: unknown command '${unknown}'`);
    await (await import('./open-studio')).openStudio(options);
  });

const group = (name: string, description: string): Command =>
  program.command(name).description(description).allowExcessArguments(false);

const model = group('model', 'add and list models');
model
  .command('add <source>')
  .description('add a Hugging Face name or address, a GGUF file, or a Llama-family safetensors folder')
  .option('--quant <q>', 'such as Q4_K_M or Q8_0')
  .option('--name <name>', 'what to call it')
  .action(run('addModel'));
model.command('list').description('list the models on this machine').action(run('listModels'));
model
  .command('prepare <model>')
  .description('fit its gate on the whole bank; resumes if stopped')
  .action(run('prepareModel'));

withJudge(model.command('exam <model>'))
  .description('test the judge that would grade its replies')
  .action(run('examineJudge'));

declareCharacterCommands(group('character', 'import, export and manage characters'));
declareQueryCommands(group('queries', "write, review, import and export a character's conflict set"));

onModel(program, 'tune', 'fit a gate and a rejection direction')
  .option('--false-alarms <share>', 'the share of good messages that may be refused (default 5%)', share)
  .option('--search-seconds <n>', 'the time allowed for trying out ways to steer', number)
  .action(run('tune'));

onModel(program, 'transfer', 'borrow the tuning of another character or model')
  .option('--from <character>', 'whose tuning to borrow (default: the same character)')
  .option('--from-model <model>', 'the model it was made on (default: the same model)')
  .action(run('transfer'));

onModel(program, 'adjust', "change a tuning's threshold, strength or opening words")
  .addOption(new Option('--threshold <score>', 'the gate fires above this').argParser(number).conflicts('falseAlarms'))
  .option('--false-alarms <share>', 'the share of good messages that may be refused', share)
  .option('--strength <n>', '0 to 3; 1 is what tuning chose', number)
  .option('--opening <kind=words...>', 'the first words of a rejection, such as "absent=I was not there."')
  .option('--retells', "correct wrong details in the card's own words")
  .option('--no-retells', 'let the steered model word its corrections')
  .action(run('adjust'));

onModel(program, 'check', 'score messages with the gate, without replying')
  .requiredOption('--file <queries>', 'a conflict set, or messages without kinds')
  .action(run('check'));

onModel(program, 'chat', 'talk to a character; without --message, a line of input is a turn')
  .option('--message <text>', 'play one turn')
  .option('--plain', 'ignore the tuning')
  .option('--seed <n>', 'the same seed gives the same reply', number)
  .option('--temperature <n>', '0 always takes the likeliest word', number)
  .option('--max-tokens <n>', 'the longest reply', number)
  .action(run('chat'));

declareScoringCommands(program, group('scores', 'read, compare, export and overrule what evaluate found'));

const pin = group('pin', "fix the gate's decision for a message");
pin
  .command('add <character> <message>')
  .description('always decide this message your way')
  .requiredOption('--kind <kind>', 'answerable, setting, profile, fact or absent', lowerCase)
  .action(run('setPin'));
pin.command('remove <character> <message>').description('let the gate decide again').action(run('setPin'));
pin.command('list <character>').description('list the pinned cases').action(run('listPins'));
onModel(pin, 'test', 'fail if the gate alone would decide a pinned case otherwise').action(run('testPins'));

declareRoleCommands(group('role', 'give characters an occupation'));
declareShippingCommands(program, group('vector', 'export and import plain control vectors'));

await runProgram(program);
