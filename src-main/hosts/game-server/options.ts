import type { Command } from 'commander';
import { wholeNumber } from '../cli/whole-number';

/** Shared by `offbook serve` and the exported server. Each declares `--port` and `--json` for itself. */
export function withServerOptions(command: Command): Command {
  return command
    .description('play a pack for a game, on port 13333 or else a free one')
    .argument('<dir>', "the pack's folder")
    .allowExcessArguments(false)
    .option('--model <file>', 'the GGUF, where it is not in that folder')
    .option('--host <address>', 'any but loopback needs a key in OFFBOOK_SERVER_KEY', '127.0.0.1')
    .option('--allow-origin <origins...>', 'web pages that may call it, such as https://example.com')
    .option('--parallel <n>', 'turns played at once', wholeNumber(1, 32), 4)
    .option('--queue <n>', 'turns that may wait; more are refused', wholeNumber(0, 1024), 64)
    .option('--context <tokens>', "shared by the turns being played (default: the pack's)", wholeNumber(1024, 8192))
    .option('--cache-memory <mb>', 'for decoded profiles and conversations', wholeNumber(0, 1e6))
    .option('--gpu-memory <mb>', 'the most that it may take of the GPU', wholeNumber(0, 1e6))
    .option('--cpu', 'leave the GPU to the game')
    .option('--log <file>', 'write every turn to this file, to replay in the studio')
    .option('--parent <pid>', 'exit when this process does', wholeNumber(1, 2 ** 31 - 1))
    .option('--ready-file <file>', 'write {url, port} here when ready, or {error}');
}
