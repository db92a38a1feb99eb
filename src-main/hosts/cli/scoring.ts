import type { Command } from 'commander';
import { number, onModel, run, share } from './arguments';

export function withJudge(command: Command): Command {
  return command
    .option('--judge <model>', "a model to ask for grades; with --endpoint, the server's name for it")
    .option('--endpoint <url>', 'an OpenAI-compatible server; its key goes in OFFBOOK_ENDPOINT_KEY');
}

export function declareScoringCommands(program: Command, scores: Command): void {
  const judged = (name: string, description: string): Command =>
    withJudge(onModel(program, name, description))
      .option('--limit <n>', 'take this many, spread over the kinds', number)
      .option('--seed <n>', 'the same for every reply (default 1)', number);

  judged('evaluate', 'score the replies to the test split, plain, prompted and tuned')
    .option('--paper', "add the paper's gated editing and always-on steering")
    .option('--compare <models...>', 'add other models, such as a fine-tune')
    .option('--lora <files...>', 'add this model with each GGUF LoRA adapter')
    .option('--to <files...>', 'write reports, ending in .html, .csv or .json')
    .option('--min-score <n>', 'fail if the tuned average, from 0 to 2, is lower', number)
    .option('--min-rejected <share>', 'fail if fewer conflicts are rejected', share)
    .option('--max-refused <share>', 'fail if more good questions are refused', share)
    .action(run('evaluate'));
  judged('ability', 'play general two-turn questions, plain and tuned')
    .requiredOption('--file <questions>', "in MT-Bench's shape")
    .action(run('measureAbility'));
  onModel(program, 'analyse', 'probe each layer, and map the queries')
    .option('--others <characters...>', 'up to three more characters for the map')
    .action(run('analyse'));

  const ofRun = (usage: string, description: string): Command =>
    scores.command(usage).description(description).option('--run <id>', 'default: the latest');
  scores.command('list <character>').description('list the runs').action(run('listRuns'));
  ofRun('show <character>', "show a run, at the tuning's present threshold")
    .option('--against <id>', 'compare it with another run')
    .option('--to <files...>', 'write reports, ending in .html, .csv or .json')
    .action(run('showRun'));
  ofRun(
    'grade <character> <key> [grades...]',
    'overrule the judge, as in "refusal=2"; with no grades, stop overruling',
  ).action(run('gradeReply'));
  scores.command('delete <character> <run>').description('delete a run; your grades stay').action(run('deleteRun'));
}
