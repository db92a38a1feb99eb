import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import open from 'open';
import { findLocations, packageRoot } from '../../store/locations';
import { createApp } from '../app';
import { serveStudio } from '../browser/server';
import { readyLine } from '../desktop/channels';

export interface StudioOptions {
  browser?: boolean;
  port?: number;
  open: boolean;
  json?: boolean;
  workspace?: string;
}

/** Resolves when Electron has gone, with whether it ever showed its window. */
function runElectron(workspace: string): Promise<boolean> {
  let launcher: string;
  try {
    launcher = createRequire(import.meta.url).resolve('electron/cli.js');
  } catch {
    return Promise.resolve(false);
  }
  console.error('Starting the desktop studio. The first time, this downloads Electron.');
  return new Promise((resolve) => {
    const child = spawn(process.execPath, [launcher, packageRoot], {
      env: {
        ...process.env,
        ELECTRON_RUN_AS_NODE: undefined,
        OFFBOOK_NODE: process.execPath,
        OFFBOOK_WORKSPACE: workspace,
      },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let shown = false;
    let cause = '';
    child.stderr.on(
      'data',
      (text: Buffer) => (cause ||= /^.*(error|fatal).*$/im.exec(text.toString())?.[0].trim() ?? ''),
    );
    child.stdout.on('data', (text: Buffer) => (shown ||= text.includes(readyLine)));
    child.on('error', () => resolve(false));
    child.on('close', (code) => {
      if (code !== 0) console.error(`Electron stopped (${cause || `exit code ${code}`}).`);
      if (code !== 0 && shown) process.exitCode = 1;
      resolve(shown);
    });
  });
}

export async function openStudio(options: StudioOptions): Promise<void> {
  const locations = findLocations(options.workspace);
  const wantsDesktop = !options.browser && options.port === undefined;
  const hasScreen = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
  if (wantsDesktop && hasScreen && (await runElectron(locations.workspace))) return;
  if (wantsDesktop) console.error('Electron cannot start here, so the studio runs in the browser.');

  const { url } = await serveStudio(createApp(locations), options.port ?? 0);
  console.log(options.json ? JSON.stringify({ url }) : `The studio is at ${url}\nPress Ctrl+C to stop it.`);
  // The address is on screen already, for a machine with no browser.
  if (options.open && hasScreen) await open(url).catch(() => undefined);
}
