import { create } from 'zustand';
import type { Endpoint } from '../../src-main/contract/writing';

/** The OpenAI-compatible server that writes or judges. The key is never stored: it is gone when the window closes. */
export const useServer = create(() => ({
  url: localStorage.getItem('endpoint') ?? '',
  model: localStorage.getItem('endpoint model') ?? '',
  key: '',
}));

export const useServerNamed = (): boolean => useServer(({ url, model }) => url.trim() !== '' && model.trim() !== '');

export function chosenServer(): { model: string; endpoint: Endpoint } {
  const { model, ...endpoint } = useServer.getState();
  return { model, endpoint };
}

/** Called once it has worked, and so is known to hold no key in its address. */
export function rememberServer(): void {
  localStorage.setItem('endpoint', useServer.getState().url);
  localStorage.setItem('endpoint model', useServer.getState().model);
}
