import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { commandLine } from './command-line';
import { sharedModels } from './places';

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

/** The studio on a new workspace, in a browser. Call inside a test, with its `skip`. */
export async function openStudio(home, skip) {
  skip(!findBrowser() && !process.env.CI, 'there is no Chromium; install one, or name it in CHROMIUM_PATH');
  const offbook = commandLine(home, sharedModels);
  const studio = await offbook.studio();
  const browser = await launchBrowser();
  onTestFinished(() => (studio.stop(), browser.close()));
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(studio.url);
  return { offbook, page, errors, button: (name) => page.getByRole('button', { name, exact: true }) };
}
