import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { echo, holding } from '../support/works.js';

const NOTE = `async () => (await import('node:fs')).appendFileSync('notes', 'ran\\n')`;

test('scripts that start together end up with one manager', async (t) => {
  const box = await sandbox(t);
  await Promise.all(
    [1, 2, 3, 4].map(() => box.script(`await Task.execute(${NOTE}); await Task.later(() => {}, {}, 3_600_000)`)),
  );
  await until(() => box.lines('notes').length === 4 && box.processes('taskfork:manager').length === 1);
});

test('the manager and the workers exit when idle, and reading starts none', async (t) => {
  const box = await sandbox(t, { env: { TASKFORK_IDLE_MS: '100' } });
  const id = await box.script(`await Task.execute(Task.command(['true'])); console.log(await Task.execute(${NOTE}))`);
  await until(() => box.read('notes') && box.processes().length === 0);
  assert.equal((await box.manager.waitForTask(id)).status, 'completed');
  assert.deepEqual([box.processes(), box.read('home/taskfork.log')], [[], '']);
});

test('the manager stays for a delayed task', async (t) => {
  const box = await sandbox(t, { env: { TASKFORK_IDLE_MS: '0' } });
  await box.script(`await Task.later(${NOTE}, {}, 1000)`);
  await until(() => box.read('notes'));
});

test('a task that arrives just as the idle manager exits runs, with nobody calling', async (t) => {
  const box = await sandbox(t, { env: { TASKFORK_IDLE_MS: '0' } });
  await box.script(`
    import { existsSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    for (let round = 0; round < 12; round++) {
      await Task.execute(async (_handler, { file }) => (await import('node:fs')).writeFileSync(file, ''), { file: 'ran' + round });
      for (const since = Date.now(); !existsSync('ran' + round); await sleep(1)) {
        if (Date.now() - since > 30_000) throw new Error('Stranded in round ' + round);
      }
      await sleep(round * 2);
    }
  `);
});

test('a bad TASKFORK_IDLE_MS is refused before anything is stored', async (t) => {
  const box = await sandbox(t, { env: { TASKFORK_IDLE_MS: '10s' } });
  await assert.rejects(box.script('await Task.execute(() => {})'), /TASKFORK_IDLE_MS must be a number of milliseconds/);
  assert.deepEqual(await box.manager.listTasks(), []);
});

test('a manager leaves when its home is deleted, also if a new one is made in its place', async (t) => {
  const box = await sandbox(t);
  const { id } = await holding(box);
  await box.manager.cancelTask(id);
  await box.manager.enqueueDelayed(echo, {}, 3_600_000);
  const [{ pid }] = box.processes('taskfork:manager');
  await box.manager.close();
  process.kill(pid, 'SIGSTOP');
  rmSync(box.home, { recursive: true });
  await box.script(`await Task.execute(${NOTE})`);
  await until(() => box.read('notes'));
  process.kill(pid, 'SIGCONT');
  await until(() => !box.processes('taskfork:manager').some((manager) => manager.pid === pid));
});
