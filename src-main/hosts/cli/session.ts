import type { Call, CallEvent } from '../../contract/calls';
import { describeTimeLeft, type Progress } from '../../contract/progress';
import { percent } from '../../contract/thresholds';
import { findLocations } from '../../store/locations';
import { createApp } from '../app';
import { printable } from './printable';

export interface CommonOptions {
  json?: boolean;
  workspace?: string;
}

export interface Session {
  /** Shows progress on stderr, and is cancelled by Ctrl+C. */
  call: Call;
  json: boolean;
  signal: AbortSignal;
  /** Prints the value under `--json`, and the text otherwise. */
  print: (value: unknown, text: string) => void;
}

function progressPrinter(): { show: (progress: Progress) => void; clear: () => void } {
  const { stderr } = process;
  let last = '';
  const clear = (): void => void (stderr.isTTY && stderr.write('\r\x1b[K'));
  return {
    clear,
    show({ stage, fraction, secondsLeft }) {
      const line = [printable(stage), fraction === null ? '' : percent(fraction), describeTimeLeft(secondsLeft)]
        .filter(Boolean)
        .join(', ');
      // A log gets a line for each quarter of a stage.
      const step = `${stage} ${Math.floor((fraction ?? 0) * 4)}`;
      clear();
      if (stderr.isTTY) stderr.write(line.slice(0, stderr.columns - 1));
      else if (step !== last) stderr.write(`${line}\n`);
      last = step;
    },
  };
}

export async function withSession(options: CommonOptions, work: (session: Session) => Promise<void>): Promise<void> {
  const app = createApp(findLocations(options.workspace));
  const progress = progressPrinter();
  const cancel = new AbortController();
  // A library's own listener would end the process before the job has tidied up.
  process.removeAllListeners('SIGINT').once('SIGINT', () => cancel.abort());
  const json = options.json ?? false;
  try {
    await work({
      json,
      signal: cancel.signal,
      call: (name, input, { onEvent } = {}) =>
        app
          .call(name, input, {
            signal: cancel.signal,
            onEvent: (event: CallEvent) => {
              if ('progress' in event) return progress.show(event.progress);
              if ('queries' in event) progress.clear();
              onEvent?.(event);
            },
          })
          .finally(progress.clear),
      print: (value, text) => console.log(json ? JSON.stringify(value) : printable(text)),
    });
  } finally {
    app.close();
  }
}
