import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { app as electron, BrowserWindow, dialog, nativeTheme, net, protocol, type IpcMainEvent } from 'electron';
import { findLocations, homeFolder, packageRoot } from '../../store/locations';
import { createApp } from '../app';
import { channels, readyLine } from './channels';

const home = 'offbook://studio/';
const app = createApp(findLocations(process.env.OFFBOOK_WORKSPACE));

function openWindow(): void {
  const window = new BrowserWindow({
    width: 1320,
    height: 840,
    minWidth: 900,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17181c' : '#faf8f4',
    webPreferences: {
      preload: join(packageRoot, 'out', 'preload', 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
    },
  });
  const page = window.webContents;
  page.setWindowOpenHandler(() => ({ action: 'deny' }));
  page.on('will-navigate', (event) => event.preventDefault());
  page.on('will-prevent-unload', (event) => {
    const question = { message: 'Some changes are not saved yet.', buttons: ['Stay', 'Close anyway'], cancelId: 0 };
    if (dialog.showMessageBoxSync(window, question) === 1) event.preventDefault();
  });
  page.session.setPermissionRequestHandler((_page, _permission, allow) => allow(false));

  const running = new Map<string, AbortController>();
  const fromStudio = (event: IpcMainEvent): boolean => event.senderFrame?.url.startsWith(home) ?? false;
  page.ipc.on(channels.call, (event, id: string, request: unknown) => {
    if (!fromStudio(event)) return;
    const cancel = new AbortController();
    running.set(id, cancel);
    void app
      .answer(request, (reply) => page.isDestroyed() || page.send(channels.reply, id, reply), cancel.signal)
      .finally(() => running.delete(id));
  });
  page.ipc.on(channels.cancel, (_event, id: string) => running.get(id)?.abort());
  // A reloaded page has forgotten its calls.
  page.on('did-start-loading', () => running.forEach((cancel) => cancel.abort()));

  window.loadURL(`${home}index.html`).then(
    () => console.log(readyLine),
    () => electron.exit(1),
  );
}

// On macOS the default is Offbook's own home, where Chromium would take our cache folder for its own.
const chromiumData = join(homeFolder(), 'electron');
mkdirSync(chromiumData, { recursive: true });
electron.setPath('userData', chromiumData);
protocol.registerSchemesAsPrivileged([{ scheme: 'offbook', privileges: { standard: true, secure: true } }]);
electron.on('window-all-closed', () => electron.quit());
electron.on('will-quit', () => app.close());
void electron.whenReady().then(() => {
  protocol.handle('offbook', ({ url }) => {
    const { pathname } = new URL(url);
    if (!/^\/(index\.html|assets\/\w[\w.-]*)$/.test(pathname)) return new Response(null, { status: 404 });
    return net.fetch(pathToFileURL(join(packageRoot, 'out', 'renderer', pathname)).href);
  });
  openWindow();
});
