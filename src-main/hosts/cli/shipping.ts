import type { Command } from 'commander';
import { withServerOptions } from '../game-server/options';
import type { ServeOptions } from '../game-server/serve';
import { lowerCase, onModel, run, withTuningOptions } from './arguments';
import { wholeNumber } from './whole-number';

export function declareShippingCommands(program: Command, vector: Command): void {
  withTuningOptions(program.command('export <characters...>'))
    .description('write a pack for a game')
    .requiredOption('--to <dir>', 'a pack there is replaced')
    .option('--runtime <platforms...>', 'add a server that needs nothing installed: windows, macos, macos-intel, linux')
    .option('--cpu-only', 'leave Vulkan out of those servers')
    .option('--with-model', "copy the model into the pack's folder")
    .option('--allow-failing-pins', 'export though the gate alone gets a pinned case wrong')
    .action(run('exportPack'));
  program
    .command('import <dir>')
    .description("bring a pack's characters into the workspace")
    .allowExcessArguments(false)
    .action(run('importPack'));

  withServerOptions(program.command('serve')).action(async (folder: string, _own, command: Command) => {
    const [{ servePack }, { findLocations }, { ModelList }] = await Promise.all([
      import('../game-server/serve'),
      import('../../store/locations'),
      import('../../store/model-list'),
    ]);
    const knownModels = await new ModelList(findLocations().models).all();
    await servePack(folder, { ...command.optsWithGlobals<ServeOptions>(), knownModels });
  });

  onModel(program, 'replay', "play the turns of a game server's log again")
    .requiredOption('--file <log>', 'what "offbook serve --log" wrote')
    .option('--line <n>', 'only the turn on this line', wholeNumber(1, 1e9))
    .action(run('replayLog'));

  onModel(vector, 'export', 'write the rejection direction with its strength baked in; it is always on')
    .requiredOption('--to <file>', 'ending in .gguf, or in .f32 for raw floats')
    .option('--kind <kind>', 'setting, profile, fact or absent (default: their mean)', lowerCase)
    .action(run('exportVector'));
  onModel(vector, 'import', "use a control vector as the tuning's rejection direction")
    .argument('<file>', 'a GGUF from repeng or llama-cvector-generator')
    .action(run('importVector'));
}
