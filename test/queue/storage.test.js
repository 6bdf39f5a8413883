import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { TaskBatch } from 'taskfork';
import { openDatabase } from '../../src/common/sqlite.ts';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { echo, holding, queued } from '../support/works.js';

const succeeds = (program, ...args) => spawnSync(program, args).status === 0;
const naming = (text, cause) => (error) => {
  assert.deepEqual([error.name, error.message.includes(text)], ['StorageError', true], error.stack);
  assert.match(error.message, cause);
  return true;
};

function execute(file, sql) {
  const database = openDatabase(file);
  database.exec(sql);
  database.close();
}

/** A sandbox whose home is a disk of its own, or `undefined` where this user can't mount one. */
async function sandboxOnSmallDisk(t) {
  let box;
  // Before the sandbox removes its folder.
  t.after(() => succeeds('umount', '-l', box.home));
  box = await sandbox(t, { queue: '' });
  mkdirSync(box.home);
  return succeeds('mount', '-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', box.home) ? box : t.skip('needs to mount a tmpfs');
}

/** A sandbox with a completed task, whose queue file nothing has open. */
async function sandboxAtRest(t) {
  const box = await sandbox(t, { queue: '', env: { TASKFORK_IDLE_MS: '0' } });
  await box.script('await Task.wait(await Task.execute(() => {}))');
  await until(() => box.processes().length === 0);
  const file = box.path('home/queue.sqlite');
  execute(file, 'PRAGMA wal_checkpoint(TRUNCATE)');
  return { box, file };
}

test('on a full disk submission fails with the cause, and work resumes once there is room', async (t) => {
  const box = await sandboxOnSmallDisk(t);
  if (!box) return;
  await box.manager.setConcurrency(1);
  const running = await holding(box);
  const waiting = [await box.manager.enqueue(echo, 1), await box.manager.enqueue(echo, 2, { isolate: true })];
  assert.throws(() => writeFileSync(box.path('home/filler'), Buffer.alloc(8_000_000)), { code: 'ENOSPC' });

  for (const call of ['enqueue', 'run']) {
    await assert.rejects(box.manager[call](echo, 'x'.repeat(100_000)), naming(box.home, /disk is full/));
    await assert.rejects(
      box.script(`await TaskManager.getInstance().${call}(() => {})`),
      /StorageError.*no space left/,
    );
  }
  box.write('gate');
  await assert.rejects(box.manager.waitForTask(waiting[1], 500), { name: 'WaitTimeoutError' });

  rmSync(box.path('home/filler'));
  const records = await Promise.all([running.id, ...waiting].map((id) => box.manager.waitForTask(id)));
  assert.deepEqual(
    records.map(({ result, error }) => result ?? error),
    ['released', 1, 2],
  );
  assert.equal((await box.manager.getMetrics()).totalTasks, 3);
});

test('at a limit on file size submission fails with the cause, and what was stored stays whole', async (t) => {
  const { box } = await sandboxAtRest(t);
  const script = box.write(
    'large.js',
    "import { Task } from 'taskfork'; await Task.execute(() => {}, 'x'.repeat(4_000_000));",
  );
  const { stderr } = await box.start('sh', ['-c', 'ulimit -f 1000; exec "$@"', 'sh', process.execPath, script]).done;
  assert.match(stderr, /StorageError: The queue .*queue\.sqlite can't be used: .*has room/);
  assert.equal((await queued(box, echo)).status, 'completed');
  assert.equal((await box.manager.listTasks()).length, 2);
});

test('in a read-only home submission fails with the cause', async (t) => {
  // Root may write anywhere but on a read-only disk.
  const isRoot = process.getuid() === 0;
  const box = await (isRoot ? sandboxOnSmallDisk(t) : sandbox(t, { queue: '' }));
  if (!box) return;
  await box.script('await Task.list()');
  const setWritable = (isWritable) =>
    isRoot
      ? assert.ok(succeeds('mount', '-o', `remount,${isWritable ? 'rw' : 'ro'}`, box.home))
      : chmodSync(box.home, isWritable ? 0o700 : 0o500);

  setWritable(false);
  try {
    for (const call of ['enqueue', 'run'])
      await assert.rejects(box.manager[call](echo), naming(box.home, /EROFS|EACCES/));
  } finally {
    setWritable(true);
  }
  assert.equal((await queued(box, echo)).status, 'completed');
});

test('a damaged queue file gives an error that names it, and is left as it is', async (t) => {
  const { box, file } = await sandboxAtRest(t);
  const whole = readFileSync(file);
  for (const damaged of [
    Buffer.from('Not a database. '.repeat(100)),
    whole.subarray(0, 1500),
    Buffer.from(whole).fill(0xab, 200),
  ]) {
    writeFileSync(file, damaged);
    for (const call of ['list()', 'execute(() => {})', 'run(() => {})']) {
      await assert.rejects(box.script(`await Task.${call}`), ({ message }) =>
        message.includes(`StorageError: The queue ${file} is damaged`),
      );
    }
    await until(() => box.processes().length === 0);
    assert.ok(readFileSync(file).equals(damaged));
  }
  writeFileSync(file, whole);
  assert.equal((await box.manager.listTasks()).length, 1);
});

test('an emptied queue file is an error until it is moved away, and then many can start a new one at once', async (t) => {
  const { box, file } = await sandboxAtRest(t);
  writeFileSync(file, '');
  for (const call of [() => box.manager.listTasks(), () => box.manager.enqueue(echo)]) {
    await assert.rejects(call, naming(file, /has been emptied.*move it away/));
  }
  assert.equal(readFileSync(file).length, 0);

  renameSync(file, box.path('emptied'));
  await Promise.all([1, 2, 3].map(() => box.script('await Task.execute(() => {})')));
  assert.equal((await box.manager.listTasks()).length, 3);
});

test('a newer format is refused, and left as it is', async (t) => {
  const { box, file } = await sandboxAtRest(t);
  execute(file, 'PRAGMA user_version = 999');
  const before = readFileSync(file);
  for (const call of [() => box.manager.listTasks(), () => box.manager.enqueue(echo)]) {
    await assert.rejects(call, naming(file, /has format 999.*Upgrade taskfork/));
  }
  assert.ok(readFileSync(file).equals(before));
});

test('a task that is submitted after the home was deleted or moved is stored in the new one', async (t) => {
  const box = await sandbox(t, { queue: '' });
  for (const remove of [() => rmSync(box.home, { recursive: true }), () => renameSync(box.home, box.path('old'))]) {
    await queued(box, echo);
    await box.killEverything();
    remove();
    const id = await box.manager.enqueue(echo, 'found');
    assert.equal(await box.script(`console.log((await Task.wait('${id}')).result)`), 'found');
  }
});

test('work that is submitted again after its earlier tasks were cleaned still runs', async (t) => {
  const box = await sandbox(t, { queue: '' });
  // It keeps the submitter's environment in use, so that the later tasks are defined alike.
  await box.manager.enqueue(echo, 0, { delay: 3_600_000, cwd: box.dir });
  for (const number of [1, 2]) {
    assert.equal((await queued(box, echo, number)).result, number);
    assert.equal((await box.manager.clean()).length, 1);
  }
});

test('what the tasks of a batch share is kept until the last of them is cleaned', async (t) => {
  const box = await sandbox(t, { queue: '' });
  const work = box.write('job.js', 'export default () => {};');
  const items = Array.from({ length: 200 }, (_, index) => ({ work, name: index % 67 === 0 ? 'kept' : 'other' }));
  await new TaskBatch(items, { manager: box.manager }).wait(120_000);
  await box.manager.clean({ name: 'other' });
  assert.deepEqual(
    (await box.manager.listTasks()).map((record) => record.work.module),
    [work, work, work],
  );
  await box.manager.clean();
  await box.manager.close();
  const database = openDatabase(box.path('home/queue.sqlite'));
  t.after(() => database.close());
  assert.deepEqual(database.prepare('SELECT id FROM definitions').all(), []);
});

test('a journal that a killed worker left behind is removed', async (t) => {
  const box = await sandbox(t, { queue: '', env: { TASKFORK_IDLE_MS: '100' } });
  const journal = box.write('home/journals/left');
  await box.script('await Task.wait(await Task.execute(() => {}));');
  await until(() => !existsSync(journal));
});
