import assert from 'node:assert/strict';
import { pageTest } from './browser.js';

pageTest('the link signs in, and leaves no secret in the address', async ({ page, server, open }) => {
  await open();
  await page.getByText('No tasks yet').waitFor();
  assert.equal(page.url(), `${server.url}/`);

  await page.reload();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.reload();
  await page.getByLabel('Admin secret').waitFor();
});

pageTest(
  'the form takes the admin secret, whatever its characters, and no other',
  async ({ page, server }) => {
    const enter = async (secret) => {
      await page.getByLabel('Admin secret').fill(secret);
      await page.keyboard.press('Enter');
    };
    await page.goto(server.url);
    await enter(server.secret);
    assert.match(await page.getByRole('alert').filter({ hasText: 'secret' }).textContent(), /not this server’s/);
    await enter(` ${server.adminSecret} `);
    await page.getByText('No tasks yet').waitFor();
  },
  { serve: { adminSecret: 'пароль + & #' } },
);

pageTest('the page says when the server is gone', async ({ page, server, open }) => {
  await open();
  await page.getByText('No tasks yet').waitFor();
  await server.close();
  await page.getByRole('status').getByText('Offline').waitFor();
});
