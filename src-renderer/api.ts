import type { Call, CallOutput, CallReply, Transport, UploadedFile } from '../src-main/contract/calls';
import { fromFailure, OffbookError } from '../src-main/contract/errors';
import { largestInputBytes, tooLarge } from '../src-main/contract/limits';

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
      const lines = (unfinished + piece.value).split('\n');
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

export function readFile(file: File): Promise<UploadedFile> {
  return new Promise((resolve, reject) => {
    if (file.size > largestInputBytes) throw tooLarge(file.name);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: (reader.result as string).split(',')[1] ?? '' });
    reader.onerror = () => reject(new OffbookError('input', `${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}
