import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { FileHandler, TaskBatch, TaskNotFoundError } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { echo, fail, holding, queued } from '../support/works.js';

const HOUR = 3_600_000;

test('a pause is stored, and stops new starts only', async (t) => {
  const box = await sandbox(t);
  const running = await holding(box);
  await box.script('await TaskManager.getInstance().pause()');
  const waiting = await box.manager.enqueue(echo);
  box.write('gate');
  await box.manager.waitForTask(running.id);
  assert.equal((await box.manager.getTaskStatus(waiting)).status, 'pending');

  await box.manager.pause('slow');
  const inGroup = await box.manager.enqueue(echo, {}, { group: 'slow', priority: 99 });
  await box.manager.resume();
  await box.manager.waitForTask(waiting);
  assert.equal((await box.manager.getTaskStatus(inGroup)).waitingFor, 'the paused group "slow" to resume');
  await box.manager.resume('slow');
  assert.equal((await box.manager.waitForTask(inGroup)).status, 'completed');
});

test('a higher concurrency starts waiting tasks', async (t) => {
  const box = await sandbox(t);
  assert.ok((await box.manager.getMetrics()).concurrency >= 2);
  await box.manager.setConcurrency(1);
  await holding(box);
  const id = await box.manager.enqueue(echo);
  assert.equal((await box.manager.getTaskStatus(id)).waitingFor, 'a free slot');
  await box.manager.setConcurrency(2);
  assert.equal((await box.manager.waitForTask(id)).status, 'completed');
  await assert.rejects(box.manager.setConcurrency(0), /whole number from 1/);
});

test('getNextTask shows the task that would start next, and takes nothing', async (t) => {
  const box = await sandbox(t);
  await box.manager.pause();
  await box.manager.enqueueDelayed(echo, {}, HOUR, 99);
  assert.equal(await box.manager.getNextTask(), null);
  await box.manager.enqueue(echo);
  const urgent = await box.manager.enqueue(echo, {}, 20);
  for (const next of [await box.manager.getNextTask(), await box.manager.getNextTask()]) {
    assert.deepEqual([next.id, next.status], [urgent, 'pending']);
  }
});

test('tasks can be added to a group or a batch, and then awaited or cancelled with it', async (t) => {
  const box = await sandbox(t);
  for (const kind of ['Group', 'Batch']) {
    const call = (verb, ...args) => box.manager[verb + kind](...args);
    await assert.rejects(call('waitFor', 'typo'), /There is no (group|batch) "typo"/);
    const ids = [(await holding(box)).id, await box.manager.enqueueDelayed(echo, {}, HOUR)];
    for (const id of ids) await call('addTaskTo', id, 'name');
    await assert.rejects(call('waitFor', 'name', 10), /2 of 2 tasks were still unfinished after 10 ms/);
    assert.equal(await call('cancel', 'name'), true);
    assert.deepEqual(
      Object.values(await call('waitFor', 'name')).map(({ id, status }) => [id, status]),
      ids.map((id) => [id, 'cancelled']),
    );
  }
});

test('metrics count every outcome, and cleaning does not lower the totals', async (t) => {
  const box = await sandbox(t);
  const slow = await queued(box, () => new Promise((resolve) => setTimeout(resolve, 20)));
  await queued(box, fail, {}, { retry: { attempts: 3, delay: 0 } });
  await box.manager.cancelTask(await box.manager.enqueueDelayed(echo, {}, HOUR));
  await box.manager.enqueueDelayed(echo, {}, HOUR);
  const totals = {
    totalTasks: 4,
    completedTasks: 1,
    failedTasks: 1,
    retriedTasks: 1,
    cancelledTasks: 1,
    averageExecutionTime: slow.executionTime,
  };
  for (const ended of [1, 0]) {
    const metrics = await box.manager.getMetrics();
    const current = { pending: 1, processing: 0, retrying: 0, completed: ended, failed: ended, cancelled: ended };
    assert.deepEqual(metrics, { ...metrics, ...totals, current });
    await box.manager.clean();
  }
});

test('clean removes the chosen finished tasks with their logs and values', async (t) => {
  const box = await sandbox(t);
  const handler = new FileHandler({ dir: box.path('tasks') });
  const old = await queued(box, () => console.log('line'), {}, { name: 'old', handler });
  const failed = await queued(box, fail, {}, { delay: 2 });
  const unfinished = await holding(box, { name: 'old' });
  const filesOf = ({ id }) => readdirSync(box.path('tasks')).filter((name) => name.startsWith(id));
  const clean = async (options) => (await box.manager.clean(options)).map(({ id }) => id);

  assert.deepEqual(await clean({ dry: true }), [old.id, failed.id]);
  assert.deepEqual(await clean({ dry: true, before: new Date(old.completedAt + 1) }), [old.id]);
  assert.deepEqual(await clean({ status: 'processing' }), []);
  assert.equal(filesOf(old).length, 2);
  assert.deepEqual(await clean({ name: 'old' }), [old.id]);
  assert.deepEqual(filesOf(old), []);
  assert.deepEqual(await clean({ status: 'failed' }), [failed.id]);
  await assert.rejects(box.manager.getTaskStatus(old.id), TaskNotFoundError);
  assert.equal(await box.log(unfinished.id), 'holding\n');
});

test('clean gets through more tasks than one page', async (t) => {
  const box = await sandbox(t);
  const batch = new TaskBatch(Array(1200).fill({ work: echo, delay: HOUR }), box);
  await batch.dispatch();
  await batch.cancel();
  assert.equal((await box.manager.clean()).length, 1200);
  assert.deepEqual(await box.manager.listTasks(), []);
});

test('events shows each change in order, whichever process made it', async (t) => {
  const box = await sandbox(t);
  await queued(box, echo);
  const streams = [box.manager.events(), box.manager.events()];
  for (const { started } of streams) await started;
  await box.script(
    `await Task.withRetry(async (handler) => { await handler.setPercent(50); JSON.nope(); }, {}, { attempts: 2, delay: 50 })`,
  );
  for (const events of streams) {
    const seen = [];
    for await (const { status, percent } of events) {
      seen.push(status === 'processing' ? (percent ?? status) : status);
      if (status === 'failed') break;
    }
    assert.deepEqual(seen, ['pending', 'processing', 50, 'retrying', 'processing', 50, 'failed']);
  }
});

test('events ends when its signal fires', async (t) => {
  const box = await sandbox(t);
  for (const signal of [AbortSignal.abort(), AbortSignal.timeout(50)]) {
    assert.deepEqual(await box.manager.events({ signal }).next(), { done: true, value: undefined });
  }
});

test('a manager that has been closed can be used again', async (t) => {
  const box = await sandbox(t);
  const { id } = await holding(box);
  const ended = box.manager.waitForTask(id);
  await box.manager.close();
  box.write('gate');
  assert.equal((await ended).status, 'completed');
  await box.manager.close();
  assert.equal((await queued(box, echo)).status, 'completed');
});

test('a loop that only opens and closes managers does not pile up descriptors', async (t) => {
  const box = await sandbox(t, { queue: '' });
  const source = `import { readdirSync } from 'node:fs';
    const before = readdirSync('/dev/fd').length;
    for (let round = 0; round < 50; round++) {
      const manager = new TaskManager();
      await manager.getMetrics();
      await manager.close();
      gc();
    }
    console.log(readdirSync('/dev/fd').length - before);`;
  const added = Number(await box.script(source, { env: { NODE_OPTIONS: '--expose-gc' } }));
  assert.ok(added < 50, `${added} descriptors were added`);
});

test('events shows a retry that has no delay', async (t) => {
  const box = await sandbox(t);
  const events = box.manager.events();
  await box.manager.enqueue(() => JSON.nope(), {}, { retry: { attempts: 3, delay: 0 } });
  const seen = [];
  for await (const { status } of events) {
    seen.push(status);
    if (status === 'failed') break;
  }
  assert.deepEqual(seen, ['pending', 'processing', 'retrying', 'processing', 'retrying', 'processing', 'failed']);
});
