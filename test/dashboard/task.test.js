import assert from 'node:assert/strict';
import { Task } from 'taskfork';
import { untilFile } from '../support/works.js';
import { pageTest } from './browser.js';

pageTest('a log grows, in colour, with its progress line drawn over', async ({ box, manager, page, open }) => {
  const line = String.raw`printf '\033[31mred\033[0m\n10%%'; ${untilFile('go')}; printf '\r100%%\ndone\n'`;
  await manager.enqueue(Task.shell(line), null, { name: 'painter', cwd: box.dir });
  await open();
  await page.getByRole('table').getByRole('link', { name: 'painter' }).click();
  const log = page.getByRole('log');
  await log.getByText('10%').waitFor();
  assert.equal(await log.getByText('red').evaluate((span) => getComputedStyle(span).color), 'rgb(247, 118, 142)');

  box.write('go');
  await log.getByText('done').waitFor();
  assert.deepEqual(await log.locator('div').allTextContents(), ['red', '100%', 'done', '']);
});

pageTest('a task is cancelled and retried', async ({ box, manager, page, open }) => {
  const id = await manager.enqueue(Task.shell(`echo started; ${untilFile('go')}`), null, { cwd: box.dir });
  await box.untilLog(id, 'started');
  await open(`&task=${id}`);
  await page.getByRole('button', { name: 'Cancel' }).click();
  await box.untilStatus(id, 'cancelled');

  box.write('go');
  await page.getByRole('button', { name: 'Retry' }).click();
  const attempts = page.getByRole('region', { name: 'Attempts' });
  await attempts.getByText('completed').waitFor();
  assert.deepEqual(await attempts.locator('.badge').allTextContents(), ['completed', 'cancelled']);
});

pageTest('markup stays text, wherever it comes from', async ({ manager, page, open }) => {
  const markup = '<img src=x onerror="document.title=1"><marquee>hi</marquee>';
  const work = async (handler, { text }) => {
    console.log(text);
    await handler.set(text, text);
    throw new Error(text);
  };
  await manager.waitForTask(await manager.enqueue(work, { text: markup }, { name: markup, group: markup }));
  await open();
  for (const name of ['Groups', 'Timeline'])
    await page.getByRole('region', { name }).getByText(markup).first().waitFor();
  await page.locator('.task-link').click();
  await page.getByRole('log').getByText(markup, { exact: true }).waitFor();
  await page.getByRole('region', { name: 'Values' }).getByText('<marquee>').waitFor();

  assert.equal(await page.locator('dialog h2').textContent(), markup);
  assert.equal(await page.locator('marquee, img[src=x]').count(), 0);
  assert.equal(await page.title(), 'taskfork');
});

pageTest('a huge log opens at its end', async ({ manager, page, open }) => {
  const id = await manager.enqueue(Task.command(['seq', '-f', '%.0f', '3000000']));
  await manager.waitForTask(id);
  await open(`&task=${id}`);
  const log = page.getByRole('log');
  await log.getByText('3000000').waitFor();

  assert.match(await log.locator('p').textContent(), new RegExp(`taskfork logs ${id}`));
  assert.equal(await log.locator('div').count(), 3000);
  assert.ok(await log.evaluate((frame) => frame.scrollHeight - frame.scrollTop - frame.clientHeight < 2));
});

pageTest('an unknown task is explained', async ({ page, open }) => {
  await open('&task=nobody');
  assert.match(await page.getByRole('dialog').getByRole('alert').textContent(), /No task has the id "nobody"/);
});
