import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { Task, TaskBatch } from 'taskfork';
import { kill } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { echo, holding, note, queued, untilFile } from '../support/works.js';

test('running tasks outlive the manager, and finish once each with their true results', async (t) => {
  const box = await sandbox(t);
  const script = await holding(box, { retry: {} });
  const line = `echo holding; ${untilFile('gate')}; exit 3`;
  const command = await box.manager.enqueue(Task.shell(line), undefined, { cwd: box.dir });
  await box.untilLog(command, 'holding');
  await box.killManager();
  box.write('gate');
  await until(() => box.processes('until').length === 0);

  const records = await Promise.all([script.id, command].map((id) => box.manager.waitForTask(id)));
  assert.deepEqual(
    records.map(({ status, result, exitCode, attempts }) => [status, result, exitCode, attempts]),
    [
      ['completed', 'released', null, 1],
      ['failed', null, 3, 1],
    ],
  );
});

test('the next manager adopts running tasks, and sees them die', async (t) => {
  const box = await sandbox(t);
  const { id, pid } = await holding(box);
  await box.killManager();
  assert.equal((await queued(box, echo, { n: 1 }, { isolate: true })).status, 'completed');
  assert.equal((await box.manager.getTaskStatus(id)).status, 'processing');
  kill(pid);
  assert.equal((await box.manager.waitForTask(id)).status, 'failed');
});

test('a wait or a tail that is under way replaces a killed manager', async (t) => {
  const box = await sandbox(t);
  const follow = async (id) => {
    for await (const _ of (await box.manager.attach(id)).tail());
  };
  for (const outwait of [(id) => box.manager.waitForTask(id), follow]) {
    const { id, pid } = await holding(box);
    const ended = outwait(id);
    await box.killManager();
    kill(pid);
    await ended;
    assert.equal((await box.manager.getTaskStatus(id)).status, 'failed');
  }
});

test('after every process is killed, the next call recovers', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(2);
  const once = await holding(box, { lock: 'report' });
  const again = await holding(box, { retry: { attempts: 2, delay: 0 } });
  const pending = await box.manager.enqueue(note, { file: box.path('notes'), line: 'ran' }, { lock: 'report' });
  await box.killEverything();
  box.write('gate');

  await box.script('await Task.list()');
  await until(() => box.read('notes'));
  const records = await Promise.all([once.id, again.id, pending].map((id) => box.manager.waitForTask(id)));
  assert.deepEqual(
    records.map(({ status, attempts }) => [status, attempts]),
    [
      ['failed', 1],
      ['completed', 2],
      ['completed', 1],
    ],
  );
});

test('an attempt whose pid now belongs to another program is dead, and that program gets no signal', async (t) => {
  const box = await sandbox(t);
  const { id } = await holding(box);
  const command = await box.manager.enqueue(Task.shell('echo holding; sleep 99'));
  await box.untilLog(command, 'holding');
  await box.killEverything();

  const stranger = box.start('sleep', ['98'], { detached: true });
  // Not through the client, which would start a manager that could end the command before the cancel does.
  const { queue } = await box.manager.client.site();
  await queue.write(function* (tx) {
    for (const task of yield* tx.tasks([id, command])) {
      for (const process of [task.claim.holder, task.claim.command ?? {}, task.latest]) process.pid = stranger.pid;
      tx.save(task);
    }
  });
  assert.equal(await box.manager.cancelTask(command), true);
  assert.match((await box.manager.waitForTask(id)).error.message, /was killed/);
  stranger.kill('SIGUSR2');
  assert.equal((await stranger.done).signal, 'SIGUSR2');
});

test('a task that blocks its event loop is not taken for dead', async (t) => {
  const box = await sandbox(t);
  const block = () => {
    console.log('blocking');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);
  };
  const { id, status, attempts } = await queued(box, block, {}, { retry: { delay: 0 } });
  assert.deepEqual([status, attempts, await box.log(id)], ['completed', 1, 'blocking\n']);
});

test('a task that always crashes its worker stops at its attempts, and the others go on', async (t) => {
  const box = await sandbox(t);
  const crash = { work: () => process.kill(process.pid, 'SIGKILL'), retry: { attempts: 3, delay: 0 } };
  const batch = new TaskBatch([echo, crash, ...Array(20).fill(echo)], { manager: box.manager });
  const [first, crashed, ...rest] = Object.values(await batch.wait(60_000));
  assert.deepEqual([crashed.status, crashed.history.map(({ signal }) => signal)], ['failed', Array(3).fill('SIGKILL')]);
  for (const { status, attempts } of [first, ...rest]) assert.deepEqual([status, attempts], ['completed', 1]);
});

test('a retry happens with nobody calling, though the manager was killed during the attempt', async (t) => {
  const box = await sandbox(t, { env: { TASKFORK_IDLE_MS: '200' } });
  box.write(
    'flaky.js',
    `import { existsSync, writeFileSync } from 'node:fs';
    export default async () => {
      if (existsSync('began')) return writeFileSync('retried', '');
      writeFileSync('began', '');
      while (!existsSync('gate')) await new Promise((resolve) => setTimeout(resolve, 10));
      throw new Error('Again.');
    };`,
  );
  await box.script(`await Task.withRetry('./flaky.js', {}, { delay: 50 })`);
  await until(() => existsSync(box.path('began')));
  await box.killManager();
  box.write('gate');
  await until(() => existsSync(box.path('retried')));
});

test('no task is lost or run twice while managers are killed one after another', async (t) => {
  const box = await sandbox(t);
  const file = box.path('notes');
  const lines = Array.from({ length: 8 }, (_, index) => `${index}`);
  const items = lines.map((line) => ({ work: note, params: { file, line }, isolate: true }));
  const ended = new TaskBatch(items, { manager: box.manager }).wait(120_000);
  for (const count of [1, 3, 5]) {
    await until(() => box.lines('notes').length >= count);
    for (const { pid } of box.processes('taskfork:manager')) kill(pid);
  }
  await ended;
  assert.deepEqual(box.lines('notes').sort(), lines);
});
