import { readMessageFile } from '../conflicts/files/read';
import type { CallOutput } from '../contract/calls';
import { findByIdOrName } from '../contract/lookup';
import type { Job } from '../contract/progress';
import { isWorded, type Kind, type PlayerMessage, type Query } from '../contract/queries';
import { falseAlarmsAt, thresholdFor } from '../contract/thresholds';
import type { Method } from '../contract/tunings';
import type { Handlers, Services } from '../services';
import { bytesOf } from '../store/input-files';
import { obtainBankGate } from './bank/bank-gate';
import { fitPaper } from './paper-method';
import { fitProbe } from './probe-method';
import {
  findSubject,
  loadTuning,
  notTuned,
  openReader,
  queriesForTuning,
  saveTuning,
  viewOf,
  type Subject,
} from './subject';
import { transferTuning } from './transfer';
import { decideAll } from './verdict';

const defaultSearchSeconds = 60;

async function checkMessages(
  services: Services,
  subject: Subject,
  { method, pins, messages }: { method?: Method; pins: Query[]; messages: (PlayerMessage & { kind?: Kind })[] },
  job: Job,
): Promise<CallOutput<'gate.check'>> {
  const tuning = await loadTuning(subject, method);
  const reader = await openReader(services, subject.model, job.signal);
  const verdicts = await decideAll(reader, subject.character, tuning, pins, messages, job);
  return messages.map((message, index) => ({
    question: message.question,
    ...verdicts[index]!,
    label: message.kind ?? null,
  }));
}

export const tuningHandlers = {
  async 'bank.fit'(services, { model }, job) {
    const reader = await openReader(services, findByIdOrName(await services.models.all(), model, 'model'), job.signal);
    return (await obtainBankGate(reader, { whole: true }, job)).record.bank;
  },

  async 'tuning.run'(services, { method, falseAlarms, searchSeconds, ...input }, job) {
    const subject = await findSubject(services, input);
    const { character, model, shelf } = subject;
    const queries = await queriesForTuning(services, character);
    const reader = await openReader(services, model, job.signal);
    if (method === 'paper')
      return saveTuning(subject, await fitPaper(reader, character, queries, job), queries, falseAlarms);
    // Retuning keeps a way of refusing that was searched for, and with it the meaning of the author's strength.
    const previous = await shelf.find(method);
    const recipe =
      searchSeconds ??
      (previous?.test && !previous.transfer && !previous.importedDirection ? previous.recipe : defaultSearchSeconds);
    return saveTuning(
      subject,
      await fitProbe(reader, character, queries, { method, recipe }, job),
      queries,
      falseAlarms,
    );
  },

  async 'tuning.transfer'(services, { from, ...input }, job) {
    const [target, source] = [await findSubject(services, input), await findSubject(services, from)];
    const tuning = await loadTuning(source, from.method);
    const queries = await queriesForTuning(services, target.character);
    const reader = await openReader(services, target.model, job.signal);
    return saveTuning(target, await transferTuning(reader, target, queries, { ...source, ...tuning }, job), queries);
  },

  async 'tuning.find'(services, input) {
    const { character, shelf } = await findSubject(services, input);
    const record = await shelf.find(input.method);
    return record && viewOf(record, character, await queriesForTuning(services, character));
  },

  async 'tuning.adjust'(services, { method, threshold, falseAlarms, strength, openings, retells, ...input }) {
    const subject = await findSubject(services, input);
    const known = await subject.shelf.find(method);
    if (!known) throw notTuned(subject, method);
    return subject.shelf.adjust(known, (record) => ({
      ...record,
      ...(falseAlarms !== undefined && { falseAlarms, threshold: thresholdFor(record.goodScores, falseAlarms) }),
      ...(threshold !== undefined && { threshold, falseAlarms: falseAlarmsAt(record.goodScores, threshold) }),
      strength: strength ?? record.strength,
      recipe: { ...record.recipe, retells: retells ?? record.recipe.retells },
      openings: { ...record.openings, ...openings },
    }));
  },

  async 'gate.check'(services, { file, method, ...input }, job) {
    const subject = await findSubject(services, input);
    const messages = readMessageFile(file.name, bytesOf(file), subject.character.name);
    return checkMessages(
      services,
      subject,
      { method, messages, pins: await services.workspace.queries(subject.character.id).readPins() },
      job,
    );
  },

  async 'gate.checkPins'(services, { method, ...input }, job) {
    const subject = await findSubject(services, input);
    return checkMessages(
      services,
      subject,
      {
        method,
        messages: (await services.workspace.queries(subject.character.id).readPins()).filter(isWorded),
        pins: [],
      },
      job,
    );
  },
} satisfies Partial<Handlers>;
