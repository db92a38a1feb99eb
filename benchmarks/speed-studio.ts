import { once } from 'node:events';
import { chromium, type Page } from 'playwright-core';
import { quantile } from '../src-main/contract/thresholds';
import type { Workbench } from './speed-workbench';

/** Opens one tab of the studio in Chromium. Gives nothing where there is none. */
export async function inStudio<Result>(
  offbook: Workbench['offbook'],
  args: string[],
  tab: string,
  work: (page: Page) => Promise<Result>,
): Promise<Result | undefined> {
  if (!process.env.CHROMIUM_PATH) return void console.error(`Skipping the ${tab} tab: CHROMIUM_PATH names no browser.`);
  const studio = offbook(...args, '--browser', '--no-open', '--json');
  const [line] = (await once(studio.stdout!, 'data')) as [Buffer];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH, args: ['--disable-gpu'] });
  try {
    const page = await browser.newPage();
    await page.goto((JSON.parse(String(line)) as { url: string }).url);
    await page.getByRole('button', { name: tab, exact: true }).click();
    return await work(page);
  } finally {
    studio.kill();
    await browser.close();
  }
}

/** The seconds from an action, made as a frame begins, until that frame has been laid out and painted. */
export async function medianFrame(page: Page, action: string): Promise<number> {
  const script = `(async () => {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    ${action}
    await new Promise((done) => setTimeout(done));
    return (performance.now() - start) / 1000;
  })()`;
  const times: number[] = [];
  while (times.length < 40) times.push(await page.evaluate<number>(script));
  return quantile(
    times.sort((a, b) => a - b),
    0.5,
  );
}
