import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Task } from 'taskfork';
import { kill } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { holding } from '../support/works.js';

// Only Linux shows which attempt a process belongs to once it has left its parent and its group.
const ESCAPES =
  process.platform === 'linux'
    ? [
        'sleep 99 &',
        'setsid sleep 99 &',
        '(sleep 99 &);',
        '(setsid sleep 99 &);',
        '(env -i TASKFORK_HOME=$TASKFORK_HOME sleep 99 &);',
      ]
    : ['sleep 99 &', '(sleep 99 &);'];
const SCATTER = `${ESCAPES.join(' ')} wait`;
const sleepers = (box) => box.processes().filter(({ command }) => command.startsWith('sleep 99'));

const scatterers = {
  'a command': [Task.command(['sh', '-c', SCATTER])],
  'a command that ignores SIGTERM': [Task.shell(`trap '' TERM; ${SCATTER}`)],
  JavaScript: [async (_handler, { line }) => (await import('node:child_process')).execSync(line), { line: SCATTER }],
};
for (const [name, task] of Object.entries(scatterers)) {
  test(`cancelling ${name} leaves none of its processes, and spares those of other tasks`, async (t) => {
    const box = await sandbox(t);
    await box.manager.enqueue(Task.command(['sleep', '98']));
    const id = await box.manager.enqueue(...task);
    await until(() => sleepers(box).length === ESCAPES.length && box.processes('sleep 98').length > 0);
    assert.equal(await box.manager.cancelTask(id, { grace: 200 }), true);
    assert.deepEqual(sleepers(box), []);
    assert.equal(box.processes('sleep 98').length, 1);
    assert.equal((await box.manager.getTaskStatus(id)).status, 'cancelled');
    assert.equal(await box.manager.cancelTask(id), false);
  });
}

function spinDeafly() {
  process.on('SIGTERM', () => {});
  console.log('spinning');
  for (;;);
}

test('a cancel ends work that spins and ignores SIGTERM, after the grace', async (t) => {
  const box = await sandbox(t);
  const id = await box.manager.run(spinDeafly, {}, { retry: { delay: 0 } });
  await box.untilLog(id, 'spinning');
  const askedAt = Date.now();
  assert.equal(await box.manager.cancelTask(id, { grace: 300 }), true);
  const { status, attempts, completedAt, error } = await box.manager.getTaskStatus(id);
  assert.deepEqual([status, attempts, error.name], ['cancelled', 1, 'CancelledError']);
  assert.ok(completedAt - askedAt >= 300);
  assert.deepEqual(box.processes('taskfork:worker'), []);
});

test('a timeout ends a busy loop and a command, also if they ignore SIGTERM', async (t) => {
  const box = await sandbox(t);
  const works = [spinDeafly, Task.shell('while :; do :; done'), Task.shell("trap '' TERM; sleep 99")];
  const ids = await Promise.all(works.map((work) => box.manager.run(work, {}, { timeout: 1000 })));
  for (const id of ids) {
    const { status, error, executionTime } = await box.manager.waitForTask(id);
    assert.deepEqual([status, error.name], ['failed', 'TimeoutError']);
    assert.ok(executionTime >= 1000);
  }
  assert.deepEqual(sleepers(box), []);
});

test('handler.signal fires on a cancel, and the work may clean up but not complete', async (t) => {
  const box = await sandbox(t);
  const id = await box.manager.enqueue(async (handler) => {
    const { setTimeout } = await import('node:timers/promises');
    const asleep = setTimeout(99_000, null, { signal: handler.signal });
    console.log('asleep');
    await asleep.catch(() => handler.writeLog(handler.signal.reason.message));
    return 'too late';
  });
  await box.untilLog(id, 'asleep');
  await box.manager.cancelTask(id, { grace: 60_000 });
  const { status, result } = await box.manager.getTaskStatus(id);
  assert.deepEqual([status, result, await box.log(id)], ['cancelled', null, 'asleep\nThe task was cancelled.\n']);
});

test('a cancel sends the chosen signal, once', async (t) => {
  const box = await sandbox(t);
  const listen = 'process.on("SIGINT", (name) => { console.log(name); setTimeout(process.exit, 200, 7); });';
  const id = await box.manager.run(
    Task.command([process.execPath, '-e', `${listen} setInterval(() => {}, 1000); console.log("ready")`]),
  );
  await box.untilLog(id, 'ready');
  await box.manager.cancelTask(id, { signal: 'SIGINT', grace: 60_000 });
  assert.deepEqual([await box.log(id), (await box.manager.getTaskStatus(id)).exitCode], ['ready\nSIGINT\n', 7]);
  await assert.rejects(box.manager.cancelTask(id, { signal: 'TERM' }), /such as SIGTERM/);
});

test('a second cancel with less grace hastens the kill', async (t) => {
  const box = await sandbox(t);
  const id = await box.manager.run(Task.shell("trap 'echo deaf' TERM; echo ready; while :; do sleep 0.05; done"));
  await box.untilLog(id, 'ready');
  const patient = box.manager.cancelTask(id, { grace: 3_600_000 });
  await box.untilLog(id, 'deaf');
  assert.deepEqual(await Promise.all([box.manager.cancelTask(id, { grace: 0 }), patient]), [true, true]);
});

test('a cancel is carried through when its caller and the manager are killed', async (t) => {
  const box = await sandbox(t);
  const id = await box.manager.run(() => {
    process.on('SIGTERM', () => console.log('deaf'));
    console.log('ready');
    return new Promise(() => setInterval(() => {}, 1000));
  });
  await box.untilLog(id, 'ready');
  const caller = box.startScript(`await Task.cancel('${id}', { grace: 3_600_000 })`);
  await box.untilLog(id, 'deaf');
  caller.kill('SIGKILL');
  await caller.done;
  await box.killManager();
  // Only now does the grace run out.
  await box.manager.client.write(function* (tx) {
    const task = yield* tx.task(id);
    task.claim.stop.killAt = tx.now;
    tx.save(task);
  });
  assert.equal((await box.manager.waitForTask(id)).status, 'cancelled');
  assert.deepEqual(box.processes('taskfork:worker'), []);
});

test('a cancel ends a task that is suspended', async (t) => {
  const box = await sandbox(t);
  const { id, pid } = await holding(box);
  kill(pid, 'SIGSTOP');
  assert.equal(await box.manager.cancelTask(id, { grace: 50 }), true);
  assert.deepEqual(box.processes('taskfork:worker'), []);
});

const onLinux = { skip: process.platform !== 'linux' && 'needs /proc' };

test('a command that the manager ends for a stalled worker has its signal in the record', onLinux, async (t) => {
  const box = await sandbox(t, { queue: '' });
  const id = await box.manager.enqueue(Task.shell("trap '' TERM; echo ready; exec sleep 99"));
  await box.untilLog(id, 'ready');
  // Inside a write, so that the worker is not stopped while it holds the queue's lock.
  await until(() =>
    box.manager.client.write(function* (tx) {
      const { command, holder } = (yield* tx.task(id)).claim;
      return command && process.kill(holder.pid, 'SIGSTOP');
    }),
  );
  assert.equal(await box.manager.cancelTask(id, { grace: 0 }), true);
  const { exitCode, signal } = await box.manager.getTaskStatus(id);
  assert.deepEqual([exitCode, signal], [null, 'SIGKILL']);
});

test('a retry starts only when the processes of the killed attempt are gone', async (t) => {
  const box = await sandbox(t);
  const line =
    'if [ -e pid ]; then ! ps -o stat= -p $(cat pid) | grep -v Z; else sleep 99 & echo $! > pid; kill -9 $VICTIM; fi';
  const options = { cwd: box.dir, retry: { attempts: 2, delay: 0 } };
  const runLine = async (_handler, { line }) => {
    const { execSync } = await import('node:child_process');
    execSync(`VICTIM=${process.pid}; ${line}`, { stdio: 'inherit' });
  };
  for (const work of [runLine, Task.shell(`VICTIM=$$; ${line}`)]) {
    const { status, attempts } = await box.manager.waitForTask(await box.manager.enqueue(work, { line }, options));
    assert.deepEqual([status, attempts, sleepers(box)], ['completed', 2, []]);
    await box.start('rm', ['pid']).done;
  }
});
