import { contextBridge, ipcRenderer } from 'electron';
import type { CallReply, Transport } from '../../contract/calls';
import { channels } from './channels';

const waiting = new Map<string, (reply: CallReply) => void>();

ipcRenderer.on(channels.reply, (_event, id: string, reply: CallReply) => {
  waiting.get(id)?.(reply);
  if (!('event' in reply)) waiting.delete(id);
});

const transport: Transport = (request, onReply) => {
  const id = crypto.randomUUID();
  waiting.set(id, onReply);
  ipcRenderer.send(channels.call, id, request);
  return () => ipcRenderer.send(channels.cancel, id);
};

contextBridge.exposeInMainWorld('offbook', transport);
