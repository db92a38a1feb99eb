import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Workbench } from './speed-workbench';

export interface Served {
  url: string;
  child: ChildProcess;
}

export async function servePack({ offbook }: Workbench, folder: string, ...options: string[]): Promise<Served> {
  const child = offbook('serve', folder, '--port', '0', '--json', ...options);
  const [line] = (await once(createInterface(child.stdout!), 'line')) as [string];
  const { url, error } = JSON.parse(line) as { url?: string; error?: string };
  if (!url) throw new Error(error);
  return { url, child };
}

export async function post<Answer>(url: string, body: object): Promise<Answer> {
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Answer;
}

interface Chunk {
  error?: { message: string };
  choices: { delta: { content?: string | null } }[];
}

/** A chat completion's pieces of text, as they arrive. */
export async function* streamChat(url: string, body: object, signal?: AbortSignal): AsyncGenerator<string> {
  const request = { method: 'POST', body: JSON.stringify({ ...body, stream: true }), signal };
  const response = await fetch(`${url}/v1/chat/completions`, request);
  if (!response.ok) throw new Error(await response.text());
  for await (const line of createInterface(Readable.fromWeb(response.body!))) {
    if (line === 'data: [DONE]') return;
    const { error, choices } = line ? (JSON.parse(line.slice('data: '.length)) as Chunk) : { choices: [] };
    if (error) throw new Error(error.message);
    if (choices[0]?.delta.content) yield choices[0].delta.content;
  }
  throw new Error('The stream ended early.');
}

type Stats = Record<'decodedTokens' | 'profileTokensDecodedAgain', number>;

export async function statsOf(url: string): Promise<Stats> {
  return (await (await fetch(`${url}/stats`)).json()) as Stats;
}

/** Waits out the work that follows a turn, as a player does while typing. */
export async function settle(url: string): Promise<number> {
  for (let before = -1; ; await sleep(60)) {
    if (before === (before = (await statsOf(url)).decodedTokens)) return before;
  }
}
