import assert from 'node:assert/strict';
import { Scheduler, Task } from 'taskfork';
import { storeWaiting } from '../server/api/support.js';
import { until } from '../support/until.js';
import { pageTest } from './browser.js';

const untilRows = (page, count) => until(async () => (await page.locator('.task-link').count()) === count);
const focused = (page) => page.evaluate(() => document.activeElement.textContent);

pageTest('counts, progress, groups, schedules and charts follow the queue', async ({ manager, page, open }) => {
  await open();
  await page.getByText('No tasks yet').waitFor();
  await manager.setConcurrency(3, 'video');
  const halfway = async (handler) => {
    await handler.setPercent(42);
    await new Promise((resolve) => setTimeout(resolve, 600_000));
  };
  await manager.enqueue(halfway, null, { group: 'video' });
  await manager.enqueue(Task.command(['false']));
  const tasks = { yearly: { label: 'Stocktaking', cronExpression: '@yearly', command: ['true'] } };
  await new Scheduler({ name: 'shop', tasks }, { manager }).start();

  const region = (name) => page.getByRole('region', { name });
  await region('Tasks').locator('[role=progressbar][aria-valuenow="42"]').waitFor();
  await page.getByRole('link', { name: 'failed 1 100% of finished' }).waitFor();
  await region('Groups').getByText('1 of 3 slots').waitFor();
  await region('Schedules')
    .getByText(/Stocktaking\s*in \d/)
    .first()
    .waitFor();
  await region('Finished').getByText('1 failed').waitFor();
  await region('Timeline').getByText('2 runs').waitFor();
});

pageTest('the table pages, filters and freezes', async ({ manager, page, open }) => {
  await storeWaiting(manager, 28, { name: 'many' });
  const [rare] = await storeWaiting(manager, 2, { name: 'a+b & c', group: 'rare' });
  await manager.cancelTask(rare);
  await open();
  await untilRows(page, 25);
  await page.getByRole('button', { name: 'Next page' }).click();
  await untilRows(page, 5);

  await page.getByLabel('Filter by name').fill('a+b & c');
  await page.keyboard.press('Enter');
  await untilRows(page, 2);
  await page.getByLabel('Status', { exact: true }).selectOption('cancelled');
  await untilRows(page, 1);
  await page.goBack();
  await untilRows(page, 2);

  await page.getByRole('button', { name: 'Freeze the table' }).click();
  await storeWaiting(manager, 1, { name: 'a+b & c' });
  // The page may have abandoned a request, whose body is then gone.
  const rowsIn = (reply) =>
    reply.json().then(
      ({ length }) => length,
      () => undefined,
    );
  await page.waitForResponse(async (reply) => reply.url().includes('/tasks?') && (await rowsIn(reply)) === 3);
  assert.equal(await page.locator('.task-link').count(), 2);
  await page.getByRole('button', { name: 'Resume the table' }).click();
  await untilRows(page, 3);
});

pageTest('the keyboard opens a task and comes back to its row', async ({ manager, page, open }) => {
  for (const name of ['third', 'second', 'first']) await storeWaiting(manager, 1, { name });
  await open();
  await untilRows(page, 3);
  for (const key of ['j', 'j', 'j', 'k', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('dialog', { name: 'second' }).waitFor();
  await page.keyboard.press('Escape');
  await page.locator('dialog').waitFor({ state: 'detached' });
  assert.equal(await focused(page), 'second');

  await page.keyboard.type('/third');
  await untilRows(page, 1);
});

pageTest(
  'on a dark phone nothing spills sideways, and the theme can be switched',
  async ({ manager, page, open }) => {
    const long = 'long'.repeat(200);
    await manager.waitForTask(await manager.enqueue(Task.command(['echo', long]), null, { name: long, group: long }));
    const spill = (selector) => page.locator(selector).evaluate((box) => box.scrollWidth - box.clientWidth);
    const scheme = () => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
    await open();
    await page.getByText('1 run').waitFor();
    await untilRows(page, 1);
    assert.equal(await spill('html'), 0);

    assert.equal(await scheme(), 'dark');
    await page.getByRole('button', { name: 'Switch between light and dark' }).click();
    await page.reload();
    assert.equal(await scheme(), 'light');

    await page.locator('.task-link').click();
    await page.getByRole('log').getByText(long).waitFor();
    assert.deepEqual([await spill('dialog'), await spill('.task-body')], [0, 0]);
  },
  { browser: { viewport: { width: 360, height: 740 }, colorScheme: 'dark' } },
);
