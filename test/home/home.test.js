import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TaskManager } from 'taskfork';
import { dropUnusedEnvironments } from '../../src/queue/transitions/environments.ts';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { echo } from '../support/works.js';

const SECRET = 'correct-horse-battery';
const entriesOf = (dir) => readdirSync(dir, { recursive: true }).map((name) => join(dir, name));
// In another process, because closing the queue's file in this one would drop its locks.
const filesWithSecret = (box) =>
  spawnSync('grep', ['-rl', SECRET, box.home], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean);

/** Runs a script that has the secret in its environment, and waits until all that it started has gone. */
async function withSecret(box, source, secret = SECRET) {
  const printed = await box.script(source, { env: { SECRET: secret, TASKFORK_IDLE_MS: '50' } });
  await until(() => box.processes().length === 0);
  return printed;
}

test('the home is in the state directory unless it is set', async (t) => {
  const box = await sandbox(t);
  const places = [
    [{ XDG_STATE_HOME: box.path('state') }, 'state/taskfork'],
    [{ XDG_STATE_HOME: 'relative', HOME: box.path('user') }, 'user/.local/state/taskfork'],
    [{ TASKFORK_HOME: 'chosen' }, 'chosen'],
  ];
  for (const [env, folder] of places) {
    await box.script('await Task.list()', { env: { TASKFORK_HOME: '', ...env } });
    assert.ok(existsSync(box.path(folder)), folder);
  }
});

test('everything in the home is for its owner alone', async (t) => {
  const box = await sandbox(t);
  box.write('job.ts', 'export default (): void => console.log("line");');
  await box.script(`
    process.umask(0);
    await Task.later(() => {}, {}, 3_600_000);
    await Task.batch(['./job.ts', Task.shell('echo line'), () => process.exit(1)]).wait();`);
  const entries = [box.home, ...entriesOf(box.home)];
  assert.deepEqual(
    entries.filter((entry) => statSync(entry, { throwIfNoEntry: false })?.mode & 0o077),
    [],
  );
});

test('an environment is stored once, never shown, and dropped when its tasks have completed', async (t) => {
  const box = await sandbox(t);
  await box.manager.pause();
  const shown = await withSecret(
    box,
    `for (const work of [() => process.env.SECRET.length, Task.shell('test -n "$SECRET"')]) console.log(await Task.status(await Task.execute(work)));`,
  );
  assert.equal(shown.includes(SECRET), false);
  assert.equal(filesWithSecret(box).length, 1);

  await withSecret(box, 'await TaskManager.getInstance().resume()', 'another');
  const records = await box.manager.listTasks();
  assert.deepEqual(
    records.map(({ status, result }) => [status, result]),
    [
      ['completed', null],
      ['completed', SECRET.length],
    ],
  );
  assert.deepEqual(filesWithSecret(box), []);
});

test('the environment of a failed task is kept for a week, and a later retry has that of its caller', async (t) => {
  const box = await sandbox(t);
  const id = await withSecret(box, `console.log(await Task.execute(Task.shell('echo \${#SECRET}; false')))`);
  await withSecret(box, `await Task.retry('${id}')`, 'ab');
  assert.equal(filesWithSecret(box).length, 1);

  await box.manager.client.write(function* (tx) {
    yield* dropUnusedEnvironments(Object.assign(tx, { now: tx.now + 7 * 24 * 3_600_000 }), 10);
  });
  await withSecret(box, `await Task.retry('${id}')`, 'abc');
  assert.equal(await box.log(id), `${SECRET.length}\n${SECRET.length}\n3\n`);
});

test('a script goes on submitting after the manager has dropped its environment', async (t) => {
  const box = await sandbox(t);
  const printed = await withSecret(
    box,
    `import { readdirSync } from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    for (const round of [1, 2]) {
      console.log((await Task.wait(await Task.execute(() => process.env.SECRET))).result);
      while (readdirSync(TaskManager.getInstance().client.home.path('environments')).length > 0) await setTimeout(10);
    }`,
  );
  assert.equal(printed, `${SECRET}\n${SECRET}`);
});

test('a home or queue that cannot be one is refused', async (t) => {
  const box = await sandbox(t);
  const home = box.write('a-file');
  await assert.rejects(
    new TaskManager({ home }).enqueue(echo),
    ({ name, message }) => name === 'StorageError' && message.includes(home),
  );
  assert.throws(
    () => new TaskManager({ queue: 'redis://me:secret@db' }),
    ({ message }) => /mongodb:/.test(message) && !/secret/.test(message),
  );
  assert.throws(() => new TaskManager({ hme: 'x' }), /Did you mean "home"/);
});
