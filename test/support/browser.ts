import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** Chromium, Chrome or Edge: the one named in CHROMIUM_PATH, on the PATH, or in its usual place. */
export function findBrowser() {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  return [
    process.env.CHROMIUM_PATH,
    ...onPath,
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    join(process.env['ProgramFiles(x86)'] ?? '', 'Microsoft/Edge/Application/msedge.exe'),
  ].find((path) => path && existsSync(path));
}

export function launchBrowser(executablePath = findBrowser()) {
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
