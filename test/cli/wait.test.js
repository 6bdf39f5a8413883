import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { until } from '../support/until.js';
import { untilFile } from '../support/works.js';
import { cliSandbox } from './support.js';

test('it exits 0 if all completed, 1 naming those that did not, and 124 on timeout', async (t) => {
  const box = await cliSandbox(t);
  const [good, bad] = await Promise.all([box.finishShell('true'), box.finishShell('exit 3')]);
  const slow = await box.queueShell(untilFile('never'));

  assert.deepEqual(await box.cli(['wait', good]), { code: 0, signal: null, stdout: '', stderr: '' });
  const message = await box.fails(
    ['wait', good, bad],
    1,
    new RegExp(`1 of 2 tasks did not complete:\n  ${bad} .*code 3`),
  );
  assert.ok(!message.includes(good));
  await box.fails(['wait', good, slow, '--timeout', '50ms'], 124, /1 of 2 tasks unfinished/);
  await box.fails(['wait', '--all', '--timeout', '50ms'], 124, /1 of 3 tasks unfinished/);
  await box.manager.cancelTask(slow);
  await box.fails(['wait', slow], 1, /was cancelled/);
  await box.fails(['wait', '--group', 'typo'], 1, /There is no group "typo"/);
});

test('a closed pipe does not hide a failure', async (t) => {
  const box = await cliSandbox(t);
  const waiting = box.startCli(['wait', '--json', await box.finishShell('false')]);
  waiting.stdout.destroy();
  assert.equal((await waiting.done).code, 1);
});

test('tasks that ended earlier count, unless --since leaves them out', async (t) => {
  const box = await cliSandbox(t);
  const old = await box.finishShell('false', { group: 'g' });
  const { completedAt } = await box.manager.getTaskStatus(old);
  await until(() => Date.now() > completedAt);
  const since = new Date(completedAt + 1).toISOString();
  const recent = await box.finishShell('true', { group: 'g' });
  await box.finishShell('false');

  await box.fails(['wait', '--group', 'g'], 1, new RegExp(old));
  await box.fails(['wait', '--group', 'g', '--since', '1h'], 1, new RegExp(old));
  await box.fails(['wait', '--all', '--since', since], 1, /1 of 2 tasks/);
  const record = await box.manager.getTaskStatus(recent);
  assert.deepEqual(await box.json(['wait', '--group', 'g', '--since', since]), { [recent]: record });
  assert.deepEqual(await box.json(['wait', recent]), record);
});

test('a terminal shows the progress of a group, also of tasks that join it', async (t) => {
  const box = await cliSandbox(t);
  await box.manager.pause('g');
  const first = await box.queueShell(untilFile('one'), { group: 'g', name: 'first' });
  const terminal = box.onTerminal(['wait', '--group', 'g']);
  const shows = (pattern) => until(() => pattern.test(stripVTControlCharacters(terminal.screen)));
  await shows(/1 pending \(paused/);
  await box.manager.resume('g');
  await shows(new RegExp(`░ +0% +0/1.*${first} +first`, 's'));
  await box.queueShell(untilFile('two'), { group: 'g' });
  box.write('one');
  await shows(/█{12}░{12} +50% +1\/2/);
  box.write('two');
  assert.equal((await terminal.done).code, 0);
  await shows(/█{24} 100% +2\/2.*\s+2 completed\s*$/);
});

test('inside a task, waiting lends the slot, and does not wait for that task itself', async (t) => {
  const box = await cliSandbox(t);
  await box.manager.setConcurrency(1);
  const line = `set -e
    taskfork wait $(taskfork add -- true)
    taskfork add -f -- true
    yes '{"shell": "true"}' | head -40 > lines || true
    taskfork add --group g --from lines
    taskfork wait --group g
    taskfork wait --all`;
  const id = await box.ok(['add', '--group', 'g', '--shell', line]);
  assert.equal((await box.manager.waitForTask(id, 120_000)).status, 'completed', await box.log(id));
  assert.equal((await box.manager.getMetrics()).completedTasks, 43);
});

test('a large group is counted in full, and only its first failures are named', async (t) => {
  const box = await cliSandbox(t);
  await box.ok(['add', '--group', 'g', '--delay', '1h', '--from', '-'], { input: '{"shell": "true"}\n'.repeat(1200) });
  const waiting = box.fails(['wait', '--group', 'g'], 1, /1,200 of 1,200 tasks did not complete.*and 1,150 more/s);
  await box.ok(['cancel', '--group', 'g']);
  await waiting;
});
