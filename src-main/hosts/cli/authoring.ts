import { Option, type Command } from 'commander';
import { lowerCase, number, run } from './arguments';

const oneOf = (flags: string, description: string, ...choices: string[]): Option => {
  const option = new Option(flags, description).choices(choices);
  const check = option.parseArg!;
  return option.argParser((text, previous) => check(lowerCase(text), previous));
};
const kind = (description: string): Option =>
  oneOf('--kind <kind>', description, 'answerable', 'setting', 'profile', 'fact', 'absent');

export function declareCharacterCommands(group: Command): void {
  group
    .command('import <files...>')
    .description('import cards (JSON, PNG, CHARX, BYAF, YAML), lorebooks, CSV, text or Markdown')
    .option('--replace <character>', 'update this character, keeping its queries and tunings')
    .addOption(new Option('--into <character>', "add the files' lore to this character").conflicts('replace'))
    .action(run('importCharacters'));
  group
    .command('export <character>')
    .description('write a card')
    .requiredOption('--to <file>', 'ending in .json, .png or .charx')
    .addOption(oneOf('--spec <version>', "default: the card's own", 'v2', 'v3'))
    .action(run('exportCharacter'));
  group
    .command('list')
    .description('list the characters in the workspace')
    .option('--deleted', 'list the deleted ones')
    .action(run('listCharacters'));
  group.command('new <name>').description('make a blank character').action(run('createCharacter'));
  group
    .command('duplicate <character>')
    .description('copy a character with its queries')
    .action(run('duplicateCharacter'));
  group.command('delete <character>').description('move a character to the bin').action(run('deleteCharacter'));
  group.command('restore <character>').description('bring a deleted character back').action(run('restoreCharacter'));
  group
    .command('prompt <character>')
    .description('show the prompt for a first message')
    .option('--model <model>', 'lay it out and count its tokens for this model')
    .option('--message <text>', "the player's message", 'Hello.')
    .action(run('showPrompt'));
}

export function declareQueryCommands(group: Command): void {
  group
    .command('generate <character>')
    .description('have a model write queries of all five kinds; resumes if stopped')
    .requiredOption('--model <model>', "an id or a unique name; with --endpoint, the server's name for its model")
    .option('--source <book>', 'text, Markdown or EPUB to draw events from')
    .option('--passages <n>', 'how many of its passages to read, or "all"', (text) =>
      lowerCase(text) === 'all' ? 'all' : number(text),
    )
    .option('--count <n>', 'how many written queries the set should have; with --like, how many more', number)
    .option('--like <query>', 'write more like this one, given by its id or its message')
    .addOption(
      oneOf('--era <era>', 'the latest things that the character may know of', 'old', 'industrial', 'modern', 'future'),
    )
    .option('--endpoint <url>', 'an OpenAI-compatible server; its key goes in OFFBOOK_ENDPOINT_KEY')
    .action(run('generateQueries'));
  group
    .command('dropped <character>')
    .description('list what the last writing dropped, and why')
    .action(run('listDropped'));
  group
    .command('list <character>')
    .description('list the queries, and warn of weak spots')
    .addOption(kind('only this kind'))
    .action(run('listQueries'));
  group
    .command('add <character> <message>')
    .description('add one query')
    .addOption(kind('its kind').makeOptionMandatory())
    .action(run('addQuery'));
  group
    .command('edit <character> <ids...>')
    .description('accept, reject, relabel or reword queries')
    .option('--accept', 'mark as checked')
    .addOption(new Option('--reject', 'leave out of tuning and exports').conflicts('accept'))
    .addOption(kind('the new kind'))
    .option('--question <text>', 'the new message')
    .option('--response <text>', 'the new reference reply')
    .option('--evidence <text>', 'the new evidence')
    .action(run('editQueries'));
  group
    .command('import <character> <file>')
    .description('import RoleRef JSON, JSONL or CSV')
    .action(run('importQueries'));
  group
    .command('export <character>')
    .description('write the queries that are not rejected')
    .requiredOption('--to <file>', 'ending in .json, .jsonl or .csv')
    .addOption(oneOf('--kind-names <names>', "default: RoleRef's in JSON, else Offbook's", 'roleref', 'offbook'))
    .option('--training', 'write the train split as chats to fine-tune on, in .jsonl')
    .action(run('exportQueries'));
}
