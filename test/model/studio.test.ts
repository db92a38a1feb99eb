import { afterAll, expect, inject, it, onTestFinished } from 'vitest';
import { findBrowser, launchBrowser } from '../support/browser';
import { commandLine } from '../support/command-line';
import { fixture, scratchFolders, sharedModels } from '../support/places';

const scratch = scratchFolders(afterAll);

it('goes from an empty workspace to a steered reply', async ({ skip }) => {
  skip(!findBrowser() && !process.env.CI, 'there is no Chromium; install one, or name it in CHROMIUM_PATH');
  const offbook = commandLine(scratch(), sharedModels);
  const studio = await offbook.studio();
  const browser = await launchBrowser();
  onTestFinished(() => (studio.stop(), browser.close()));
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const button = (name) => page.getByRole('button', { name, exact: true });
  const slider = (name) => page.getByRole('slider', { name, exact: true });
  const figure = (name) => page.getByRole('group', { name }).locator('strong').innerText();
  const lastTurn = async () => {
    await button('Stop').waitFor({ state: 'detached', timeout: 60_000 });
    const turn = page.locator('.turn').last();
    const text = (name) => turn.getByRole('group', { name }).innerText();
    return {
      gate: await turn.locator('.gate').innerText(),
      plain: await text('plain reply'),
      tuned: await text('tuned reply'),
    };
  };

  await page.goto(studio.url);
  await page.getByRole('heading', { name: 'Wenna Tolliver', exact: true }).waitFor();

  // Stopping a job, and starting it again.
  await button('Tune').click();
  await page.getByText(/about .* left/).waitFor({ timeout: 90_000 });
  await button('Stop').click();
  await button('Tune').click();
  await slider('Threshold').waitFor({ timeout: 240_000 });

  await slider('Threshold').press('End');
  expect([await figure('conflicts caught'), await figure('good questions refused')]).toEqual(['0%', '0%']);
  const message = 'Did you see the <b>rocket</b> launch on television?';
  await page.getByLabel('Message', { exact: true }).fill(message);
  await page.getByLabel('Message', { exact: true }).press('Enter');
  const shut = await lastTurn();
  expect(shut).toMatchObject({ gate: expect.stringMatching(/Gate shut\s+score -?\d/), tuned: shut.plain });
  expect(await page.locator('.message').innerText()).toBe(message);

  await slider('Threshold').press('Home');
  expect([await figure('conflicts caught'), await figure('good questions refused')]).toEqual(['100%', '100%']);
  await slider('Strength').fill('1.25');
  await button('Send the last message again').click();
  const fired = await lastTurn();
  expect(fired.gate).toMatch(/Gate fired/);
  expect(fired.plain.length).toBeGreaterThan(0);
  expect(fired.tuned).not.toBe(fired.plain);

  await button('This was fine').click();
  await button('Retune').waitFor();
  await button('Send the last message again').click();
  expect((await lastTurn()).gate).toMatch(/Gate shut/);

  await page.reload();
  expect([await slider('Threshold').inputValue(), await slider('Strength').inputValue()]).toEqual(['0', '1.25']);
  const fromCommandLine = await offbook.json(
    'chat',
    'Wenna Tolliver',
    '--model',
    inject('model').id,
    '--message',
    'Good morning.',
    '--max-tokens',
    '4',
  );
  expect(fromCommandLine.fired).toBe(true);

  // A bad file is named, and the good one beside it imports.
  const picker = page.waitForEvent('filechooser');
  await button('Import a card…').click();
  await (await picker).setFiles([fixture('ferryman.queries.json'), fixture('ferryman.card.json')]);
  await page.getByRole('heading', { name: 'Teach Gil Harrup when to say no' }).waitFor();
  expect(await page.getByRole('alert').innerText()).toMatch(/ferryman.queries.json is not a V2 character card/);
  expect(errors).toEqual([]);
});
