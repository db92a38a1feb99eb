import { appendFile, mkdir, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { OffbookError, toFailure } from '../contract/errors';
import type { UploadedFile } from '../contract/files';
import { loggedTurnSchema, type LoggedTurn } from '../contract/turns';
import { ifPresent } from '../store/files';
import { bytesOf, checkShape, decodeText, parseJsonText } from '../store/input-files';

const largestLog = 16 * 2 ** 20;

/** A line of JSON for each turn. A full log becomes FILE.old, so that it cannot fill a player's disk. */
export class TurnLog {
  private written: Promise<void> = Promise.resolve();

  private constructor(private readonly path: string) {}

  static async open(path: string): Promise<TurnLog> {
    await mkdir(dirname(path), { recursive: true });
    // A crash may have left half a line.
    await appendFile(path, '\n', { mode: 0o600 });
    return new TurnLog(path);
  }

  /** A log that cannot be written does not stop the game. */
  add(turn: LoggedTurn): Promise<void> {
    return (this.written = this.written
      .then(async () => {
        if (((await ifPresent(stat(this.path)))?.size ?? 0) > largestLog) await rename(this.path, `${this.path}.old`);
        await appendFile(this.path, `${JSON.stringify(turn)}\n`, { mode: 0o600 });
      })
      .catch((error: unknown) => console.error(`A turn was not logged: ${toFailure(error).message}`)));
  }
}

/** Passes over a line that a crash cut short, which is when logs are most wanted. */
export function readTurnLog(file: UploadedFile): (LoggedTurn & { line: number })[] {
  const turns = decodeText(bytesOf(file), file.name)
    .split(/\r\n?|\n/)
    .flatMap((text, index) => {
      const place = `Line ${index + 1} of ${file.name}`;
      const json = /\},?\s*$/.test(text.slice(-80)) && parseWhole(text.trimEnd().replace(/,$/, ''), place);
      return json ? { ...checkShape(loggedTurnSchema, json, place, 'a logged turn'), line: index + 1 } : [];
    });
  if (turns.length > 0) return turns;
  throw new OffbookError('input', `${file.name} holds no turns. Give the file that the game server wrote with --log.`);
}

function parseWhole(text: string, place: string): unknown {
  try {
    return parseJsonText(text, place);
  } catch {
    return undefined;
  }
}
