import ky, { HTTPError, TimeoutError, type KyInstance } from 'ky';
import pLimit from 'p-limit';
import { z } from 'zod';
import { OffbookError } from '../contract/errors';
import type { Endpoint } from '../contract/writing';
import { lessonFor, parseAnswer, requestFor, schemaFor, textTask, type Fields, type Task } from './task';
import type { Author } from './writer';

const replySchema = z.object({
  model: z.string().catch(''),
  choices: z.array(z.object({ message: z.object({ content: z.string().nullish() }) })),
});

const requestsAtOnce = 4;
/** It waits as long as a rate limit asks, up to a minute, or else twice as long each time. */
const retry = { limit: 5, methods: ['post'], maxRetryAfter: 60_000, retryOnTimeout: true };
/** Room for a model that thinks before it answers. */
const thinkingTokens = 2000;
/** Past this many unusable answers in a row, more requests would only cost money. */
const mostDuds = 12;

/** Takes the server's bare address, its API's, or the whole route. */
function baseUrlOf(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new OffbookError(
      'input',
      'Give the endpoint as an address such as http://localhost:8080/v1, with no key in it.',
    );
  }
  return url.origin + (url.pathname.replace(/(\/chat\/completions)?\/*$/, '') || '/v1');
}

/** Reads the body too, so that the time limit covers a server that stalls after its headers. */
async function fetchWhole(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  return new Response(response.body && (await response.arrayBuffer()), response);
}

/** An OpenAI-compatible server. */
export class EndpointAuthor implements Author {
  private served = '';
  private readonly url: URL;
  private readonly client: KyInstance;
  private readonly limit = pLimit(requestsAtOnce);
  /** Settings that this server has refused by name. */
  private readonly refused = new Set<string>();
  private duds = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly model: string,
    private readonly signal: AbortSignal,
    timeout = 120_000,
  ) {
    const { url, key } = endpoint;
    if (/[^!-~]/.test(key ?? '')) {
      throw new OffbookError('input', 'The key has a space or an unusual character in it. Copy it again.');
    }
    this.url = new URL(`${baseUrlOf(url)}/chat/completions`);
    // A redirect would take the author's text somewhere that they did not name.
    this.client = ky.create({
      retry,
      timeout,
      redirect: 'manual',
      fetch: fetchWhole,
      headers: key ? { authorization: `Bearer ${key}` } : {},
    });
  }

  get identity(): string {
    return `${this.url.href} ${this.model} ${this.served}`;
  }

  /** A local server ignores the name that it is given, so only its answer tells one model's cache from another's. */
  async identify(): Promise<this> {
    await this.complete(textTask('Say hello.', []), { Text: 'Hello.' }, 16);
    return this;
  }

  answer(task: Task, input: Fields): Promise<string> {
    return this.limit(async () => {
      for (const room of [task.maxTokens * 2, thinkingTokens]) {
        const text = await this.complete(task, input, room);
        if (parseAnswer(task, text) === undefined) continue;
        this.duds = 0;
        return text;
      }
      if (++this.duds < mostDuds) return '';
      throw new OffbookError('network', `${this.model} keeps giving empty or unusable answers. Try another model.`);
    });
  }

  private async complete(task: Task, input: Fields, room: number): Promise<string> {
    const settings = Object.entries({
      temperature: 0,
      // llama.cpp's server takes a word here. Others want a token's number, and then go without.
      ...(task.favour && { logit_bias: { [task.favour.word]: task.favour.by } }),
      [this.refused.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: room,
      response_format: { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema: schemaFor(task) } },
    }).filter(([name]) => !this.refused.has(name));
    const json = {
      model: this.model,
      messages: [...lessonFor(task), requestFor(input)],
      ...Object.fromEntries(settings),
    };
    try {
      const reply = await this.client.post(this.url, { json, signal: this.signal }).json();
      const { data } = replySchema.safeParse(reply);
      this.served ||= data?.model ?? '';
      return data?.choices[0]?.message.content ?? '';
    } catch (error) {
      this.signal.throwIfAborted();
      const { status, said } =
        error instanceof HTTPError
          ? { status: error.response.status, said: await error.response.text() }
          : { said: '' };
      const named =
        [400, 422, 500].includes(status ?? 0) &&
        settings.find(([name]) => name === 'logit_bias' || (status !== 500 && said.includes(name)));
      if (!named) throw new OffbookError('network', `${this.url.host} ${this.explain(error, status, said)}`);
      this.refused.add(named[0]);
      return this.complete(task, input, room);
    }
  }

  private explain(error: unknown, status: number | undefined, said: string): string {
    if (error instanceof TimeoutError) return 'did not answer in time. Run it again to carry on.';
    if (error instanceof SyntaxError) return 'does not answer as an OpenAI-compatible server. Check the address.';
    if (!status) return 'cannot be reached. Check the address, and that it is running.';
    // What a server says of a bad key may quote part of it.
    if (status === 401 || status === 403) return 'refused the key. Check it.';
    if (status === 429) return 'is limiting requests. Wait, then run it again to carry on.';
    const { key } = this.endpoint;
    const shown = (key ? said.replaceAll(key, '…') : said).replace(/\s+/g, ' ').slice(0, 200);
    return `answered ${status} ${shown}. Check the address and the model's name.`;
  }
}
