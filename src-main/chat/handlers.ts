import { openModel } from '../models/open-model';
import { loadTuningWithRoles } from '../roles/mixing';
import type { Handlers } from '../services';
import { findSubject } from '../tuning/subject';
import { prepareForTurn } from './preparation';
import { playTurn } from './turn';
import { turnFrom } from './turn-request';

export const chatHandlers = {
  async 'chat.prepare'(services, input, { signal }) {
    const { character, model, shelf } = await findSubject(services, input);
    const engine = await openModel(services, model, signal);
    await prepareForTurn({
      engine,
      character,
      history: input.history,
      method: (await shelf.find(input.method))?.gate.method,
    });
    return { backend: (await engine.request('info', undefined, { signal })).backend };
  },

  async 'chat.turn'(services, input, { signal, emit }) {
    const subject = await findSubject(services, input);
    const { character, model } = subject;
    const speaker = {
      character,
      tuning: input.plain ? undefined : await loadTuningWithRoles(services.workspace, subject, input.method),
      pins: await services.workspace.queries(character.id).readPins(),
      engine: await openModel(services, model, signal),
    };
    const turn = turnFrom(input);
    const { reply, verdict } = await playTurn(speaker, turn, {
      signal,
      onVerdict: (verdict) => emit({ verdict }),
      onText: (text) => emit({ text }),
    });
    return { reply, verdict, seed: turn.sampling.seed };
  },
} satisfies Partial<Handlers>;
