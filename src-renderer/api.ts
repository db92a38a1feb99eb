import type { Call, CallOutput, CallReply, Transport } from '../src-main/contract/calls';
import { fromFailure, OffbookError } from '../src-main/contract/errors';

declare global {
  interface Window {
    /** Set by Electron's preload script. */
    offbook?: Transport;
  }
}

const overHttp: Transport = (request, onReply) => {
  const cancel = new AbortController();
  const fail = (message: string): void => onReply({ failure: { kind: 'network', message } });
  const read = async (): Promise<void> => {
    const response = await fetch('/call', {
      method: 'POST',
      headers: { authorization: `Bearer ${location.hash.slice(1)}`, 'content-type': 'application/json' },
      body: JSON.stringify(request),
      signal: cancel.signal,
    });
    if (!response.ok || !response.body)
      return fail('This page is not linked to Offbook. Open the full address shown in the terminal.');
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = '';
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      // Only the new piece is searched, as one line can be megabytes long.
      const lines = piece.value.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      for (const line of lines) onReply(JSON.parse(line) as CallReply);
    }
  };
  read().catch(() => fail('Offbook has stopped. Start it again, and open the address that it shows.'));
  return () => cancel.abort();
};

export const call: Call = (name, input, { signal, onEvent } = {}) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const cancel = (window.offbook ?? overHttp)({ name, input }, (reply) => {
      if (signal?.aborted) return;
      if ('event' in reply) onEvent?.(reply.event);
      else if ('failure' in reply) reject(fromFailure(reply.failure));
      else resolve(reply.output as CallOutput<typeof name>);
    });
    signal?.addEventListener('abort', () => {
      cancel();
      reject(new OffbookError('cancelled', 'Stopped.'));
    });
  });
