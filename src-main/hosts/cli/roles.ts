import { Option, type Command } from 'commander';
import { lowerCase, number, run } from './arguments';

export function declareRoleCommands(group: Command): void {
  const ofRole = (name: string, description: string): Command =>
    group
      .command(name)
      .description(description)
      .argument('<role>', 'an occupation, or the id of a role')
      .requiredOption('--model <model>', 'an id or a unique name');
  const endpoint = new Option(
    '--endpoint <url>',
    'an OpenAI-compatible server to ask; its key goes in OFFBOOK_ENDPOINT_KEY',
  );

  ofRole('build', 'make a role vector, with a layer and strength for chat; resumes if stopped')
    .addOption(
      new Option('--prompts <file>', 'what such a person would ask (default: a model writes 128)').conflicts('writer'),
    )
    .option('--description <text>', 'what the occupation is, for the writer')
    .option('--writer <model>', "another model to write the prompts; with --endpoint, the server's name for it")
    .addOption(endpoint)
    .action(run('buildRole'));
  ofRole('search', 'choose a direction on half of a quiz, and test it on the other half; resumes if stopped')
    .option('--quiz <files...>', 'multiple-choice questions, or a folder of them')
    .option('--mmlu', "download the paper's MMLU questions")
    .option('--category <name>', "the one to choose on, or all (default: the paper's for this role)")
    .option('--grid <grid>', 'fast, reduced (12 candidates) or full (default: fast)', lowerCase)
    .option('--questions <n>', 'the most to choose on, and to test on, in that category (default 100)', number)
    .option('--limit <n>', 'the most test questions of each other category (default 50)', number)
    .action(run('searchRole'));
  ofRole('scope', 'have the steered model explain a sign, and judge whether the role shows')
    .option('--judge <model>', "another model to judge; with --endpoint, the server's name for it")
    .addOption(endpoint)
    .option('--limit <n>', 'the most helpful directions to explain (default 12)', number)
    .action(run('scopeRole'));
  ofRole('pick', 'set the direction that characters get')
    .option('--layer <n>', 'counted from 0', number)
    .option('--position <n>', "-1 is the last token before the reply, and 0 the prompt's own words", number)
    .option('--coefficient <n>', 'what strength 1 stands for', number)
    .option('--reset', 'go back to what building chose')
    .action(run('pickDirection'));
  ofRole('export', 'write it as a control vector')
    .requiredOption('--to <file>', 'ending in .gguf, or in .f32 for raw floats')
    .option('--strength <n>', 'baked in (default 1)', number)
    .action(run('exportRole'));
  ofRole('import', 'make a role of a control vector')
    .argument('<file>', 'a GGUF from repeng or llama-cvector-generator')
    .action(run('importRole'));

  group
    .command('give <character> <role>')
    .description('give a character a role, or change its strength')
    .option('--strength <n>', '0 to 2', number, 1)
    .action(run('giveRole'));
  group.command('take <character> <role>').description('take a role away').action(run('giveRole'));
  group
    .command('list')
    .description('list the roles')
    .option('--model <model>', 'with their vectors on this model')
    .action(run('listRoles'));
  group
    .command('analyse')
    .description('compare the roles, and the models that they were searched on')
    .requiredOption('--model <model>', 'an id or a unique name')
    .action(run('analyseRoles'));
  group.command('delete <role>').description('move a role to the bin').action(run('deleteRole'));
}
