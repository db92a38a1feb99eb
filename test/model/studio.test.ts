import { afterAll, expect, inject, it } from 'vitest';
import { openStudio } from '../support/browser';
import { scratchFolders } from '../support/places';

const scratch = scratchFolders(afterAll);

it('goes from an empty workspace to a steered reply', async ({ skip }) => {
  const { offbook, page, errors, button } = await openStudio(scratch(), skip);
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

  await page.getByLabel('Message', { exact: true }).fill('Is there a cash machine nearby?');
  await button('Send').click();
  await lastTurn();
  await page.getByRole('group', { name: 'Save as a query' }).getByRole('button', { name: 'Setting' }).click();
  await page.getByText('Saved as a query').waitFor();
  expect(await offbook.json('queries', 'list', 'Wenna Tolliver', '--kind', 'setting')).toContainEqual(
    expect.objectContaining({ question: 'Is there a cash machine nearby?' }),
  );
  expect(errors).toEqual([]);
});
