import { setMaxListeners } from 'node:events';
import { characterHandlers } from '../characters/handlers';
import { chatHandlers } from '../chat/handlers';
import { conflictHandlers } from '../conflicts/handlers';
import { calls, requestSchema, type Call, type CallReply } from '../contract/calls';
import { describeIssue, OffbookError, toFailure } from '../contract/errors';
import { evaluationHandlers } from '../evaluation/handlers';
import { modelHandlers } from '../models/handlers';
import { packHandlers } from '../packs/handlers';
import { roleHandlers } from '../roles/handlers';
import { createServices, type CallJob, type Handlers } from '../services';
import type { Locations } from '../store/locations';
import { tuningHandlers } from '../tuning/handlers';

const handlers: Handlers = {
  ...characterHandlers,
  ...conflictHandlers,
  ...modelHandlers,
  ...tuningHandlers,
  ...chatHandlers,
  ...evaluationHandlers,
  ...packHandlers,
  ...roleHandlers,
};

/** Offbook without a face. Each host carries calls to it. */
export interface App {
  call: Call;
  /** Answers a request from the renderer. It never rejects: a failure is a reply. */
  answer(request: unknown, reply: (reply: CallReply) => void, signal: AbortSignal): Promise<void>;
  close(): void;
}

export function createApp(locations: Locations): App {
  const services = createServices(locations);

  const call: Call = async (name, input, { signal = new AbortController().signal, onEvent = () => undefined } = {}) => {
    const parsed = calls[name].input.safeParse(input);
    if (!parsed.success) throw new OffbookError('input', `${describeIssue(parsed.error)}. Correct that and try again.`);
    // When one step fails, those that are queued behind it must not go on, least of all at a paid endpoint.
    const ended = new AbortController();
    const job: CallJob = {
      signal: AbortSignal.any([signal, ended.signal]),
      emit: onEvent,
      report: (progress) => onEvent({ progress }),
    };
    setMaxListeners(0, job.signal);
    try {
      return await handlers[name](services, parsed.data as never, job);
    } finally {
      ended.abort();
    }
  };

  return {
    call,
    async answer(request, reply, signal) {
      try {
        const parsed = requestSchema.safeParse(request);
        if (!parsed.success) throw new OffbookError('input', 'Offbook does not know this request. Reload the page.');
        const { name, input } = parsed.data;
        reply({ output: await call(name, input as never, { signal, onEvent: (event) => reply({ event }) }) });
      } catch (error) {
        reply({ failure: toFailure(error) });
      }
    },
    close: () => services.engines.close(),
  };
}
