import { create } from 'zustand';
import type { CallInput, CallOutput } from '../../src-main/contract/calls';
import type { Platform } from '../../src-main/contract/packs';
import { call } from '../api';
import { download, readFile } from '../files';
import { runJob } from '../jobs/store';
import { readSettled, save } from '../saving';
import { select } from '../selection';
import type { Pair } from '../tuning/store';
import { notify } from '../ui/notices';

interface Order {
  /** Absent until the author has ticked somebody, and then the character on screen is meant. */
  chosen?: string[];
  /** Absent until the author has typed one. */
  folder?: string;
  runtimes: Platform[];
  cpuOnly: boolean;
  withModel: boolean;
}

/** Remembered, as a game's pack is exported over and over. */
export const useOrder = create<Order>(() => ({
  runtimes: [],
  cpuOnly: false,
  withModel: true,
  ...(JSON.parse(localStorage.getItem('export') ?? '{}') as Partial<Order>),
}));
useOrder.subscribe((order) => localStorage.setItem('export', JSON.stringify(order)));

export const useReport = create<{ report?: CallOutput<'packs.export'> }>(() => ({}));

export function exportPack(input: CallInput<'packs.export'>): Promise<boolean> {
  useReport.setState({ report: undefined });
  return runJob(async (options) => {
    useReport.setState({ report: await call('packs.export', input, options) });
    return input.model;
  });
}

export function retune(characters: string[], model: string): Promise<boolean> {
  return runJob(async (options) => {
    for (const character of characters) {
      const method = (await readSettled(() => call('tuning.find', { character, model })))?.gate.method;
      await call('tuning.run', { character, model, method }, options);
    }
    return model;
  });
}

export function importPack(folder: string): Promise<boolean> {
  return runJob(async (options) => {
    const { characters, model } = await call('packs.import', { folder }, options);
    notify(`The workspace now has ${characters.map(({ name }) => name).join(', ')} as packed.`);
    if (!model.id) notify(`To play them, add the model ${model.name}.`, { failed: true });
    await select({ character: characters[0]?.id });
    return model.id ?? undefined;
  });
}

export function exportVector(input: CallInput<'vectors.export'>): void {
  save(async () => download(await call('vectors.export', input)));
}

export function importVector(pair: Pair, file: File): void {
  save(async () => {
    await call('vectors.import', { ...pair, file: await readFile(file) });
    notify(`Rejections now add ${file.name}. Tuning again brings back Offbook’s own direction.`);
    void select({});
  });
}
