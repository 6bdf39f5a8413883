import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { test } from 'node:test';
import { FileHandler, Task, TaskNotFoundError, WaitTimeoutError } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { echo, forked, holding, queued } from '../support/works.js';

test('the constants', () => {
  assert.deepEqual([Task.PRIORITY_HIGH, Task.PRIORITY_NORMAL, Task.PRIORITY_LOW], [20, 10, 5]);
  for (const status of ['pending', 'processing', 'retrying', 'completed', 'failed', 'cancelled']) {
    assert.equal(Task[`STATUS_${status.toUpperCase()}`], status);
  }
});

test('one script detaches a task, and another follows it', async (t) => {
  const box = await sandbox(t);
  const id = await box.script(`
    const task = new Task(new FileHandler({ dir: './tasks' }), async (handler, { pages }) => {
      for (let page = 1; page <= pages; page++) {
        await handler.writeLog('page ' + page);
        await handler.setPercent((100 * page) / pages);
      }
      await handler.complete({ pages });
    }, { pages: 3 });
    console.log(await task.run());
    await task.run().then(() => process.exit(1), (error) => /already been run/.exec(error.message)[0]);`);
  const handler = await box.manager.attach(id);
  let log = '';
  for await (const text of handler.tail()) log += text;
  assert.equal(log, 'page 1\npage 2\npage 3\n');
  const { status, percent, result } = await handler.get();
  assert.deepEqual([status, percent, result], ['completed', 100, { pages: 3 }]);
});

test('the static methods reach the default queue', async (t) => {
  const box = await sandbox(t);
  const printed = await box.script(`
    const later = await Task.status(await Task.later(() => {}, {}, undefined, Task.PRIORITY_LOW));
    const flaky = await Task.withRetry(() => JSON.nope(), {}, undefined, { delay: 3_600_000 });
    const seen = [later.runAt - later.createdAt, later.priority, (await Task.status(flaky)).maxAttempts, await Task.cancel(flaky)];
    seen.push((await Task.status(await Task.retry(flaky))).id === flaky, (await Task.list()).length);
    console.log(JSON.stringify([...seen, TaskManager.getInstance() === TaskManager.getInstance()]));`);
  assert.deepEqual(JSON.parse(printed), [1000, 5, 3, true, true, 2, true]);
});

test('a status record has every field, with null for what does not apply', async (t) => {
  const box = await sandbox(t);
  await box.manager.pause();
  const id = await box.manager.enqueue(echo, { when: new Date(0), gone: undefined });
  const { createdAt, runAt, work, ...pending } = await box.manager.getTaskStatus(id);
  const params = { when: '1970-01-01T00:00:00.000Z' };
  const absent = 'group batch percent pid host startedAt completedAt executionTime result exitCode signal error'.split(
    ' ',
  );
  const known = {
    id,
    name: 'echo',
    params,
    cwd: process.cwd(),
    status: 'pending',
    priority: 10,
    attempts: 0,
    maxAttempts: 1,
  };
  for (const field of absent) assert.equal(pending[field], null, field);
  assert.deepEqual(pending, { ...pending, ...known, waitingFor: 'the paused queue to resume' });
  assert.deepEqual([runAt, work.export], [createdAt, 'echo']);

  await box.manager.resume();
  const ended = await box.manager.waitForTask(id);
  assert.deepEqual(ended, { ...ended, result: params, attempts: 1, percent: 100, host: hostname(), waitingFor: null });
  assert.ok(createdAt <= ended.startedAt && ended.pid > 0);
  assert.equal(ended.executionTime, ended.completedAt - ended.startedAt);
});

test('run() starts at once, whatever the queue holds', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  await holding(box);
  await box.manager.pause();
  const { id, result } = await forked(box, async () => {
    const stdin = (await import('node:fs')).readFileSync(0, 'utf8');
    return [process.env.TASKFORK_TASK_ID, process.execPath, process.argv.length, stdin];
  });
  assert.deepEqual(result, [id, process.execPath, 2, '']);
});

test('params and results that JSON would damage are refused with their path', async (t) => {
  const box = await sandbox(t);
  await assert.rejects(box.manager.run(echo, { files: [1, new Map()] }), /params\.files\[1\] is an instance of Map/);
  await assert.rejects(box.manager.enqueue(echo, 'x'.repeat(8 * 1024 * 1024)), /params is over the limit of 8 MiB/);
  assert.deepEqual(box.processes(), []);
  assert.match((await queued(box, () => ({ mean: 0 / 0 }))).error.message, /The result\.mean is NaN/);
  assert.match(
    (await queued(box, (handler) => handler.set('seen', new Set()))).error.message,
    /seen.* is an instance of Set/,
  );
  for (const params of [null, 0, false, '', [], '\ud800\0🙂', 'x'.repeat(8 * 1024 * 1024 - 2)]) {
    assert.deepEqual((await queued(box, echo, params)).result, params);
  }
});

test('an unknown id throws TaskNotFoundError from every call', async (t) => {
  const box = await sandbox(t);
  for (const call of ['getTaskStatus', 'waitForTask', 'cancelTask', 'retryTask', 'attach']) {
    for (const id of ['nope', '', '../x', '__proto__']) await assert.rejects(box.manager[call](id), TaskNotFoundError);
    await assert.rejects(box.manager[call](Promise.resolve('id')), /did you forget an await/);
  }
});

test('a wait that times out throws with the record, and the task goes on', async (t) => {
  const box = await sandbox(t);
  const { id } = await holding(box);
  for (const timeout of [0, 20]) {
    await assert.rejects(
      box.manager.waitForTask(id, timeout),
      (error) => error instanceof WaitTimeoutError && error.records[id].status === 'processing',
    );
  }
  box.write('gate');
  assert.equal((await box.manager.waitForTask(id)).result, 'released');
  assert.equal((await box.manager.waitForTask(id, 0)).result, 'released');
});

test('wait and tail return for a task that has ended, wait for one that has not started, and throw once it is cleaned', async (t) => {
  const box = await sandbox(t);
  const follow = async (handler) => {
    let log = '';
    for await (const text of handler.tail()) log += text;
    return log;
  };
  for (const handler of [undefined, new FileHandler({ dir: box.path('tasks') })]) {
    await box.manager.pause();
    const id = await box.manager.enqueue(() => console.log('line'), {}, { handler });
    const attached = await box.manager.attach(id);
    const early = Promise.all([follow(attached), box.manager.waitForTask(id).then(({ status }) => status)]);
    await box.manager.resume();
    assert.deepEqual(await early, ['line\n', 'completed']);
    assert.equal(await follow(await box.manager.attach(id)), 'line\n');
    await box.manager.clean();
    await assert.rejects(follow(attached), TaskNotFoundError);
  }
});

test('wait and tail throw when their task is cleaned between two of their looks', async (t) => {
  const box = await sandbox(t);
  const id = await box.manager.enqueueDelayed(echo, {}, 3_600_000);
  const waiter = box.startScript(`
    const handler = await Task.attach('${id}');
    const waits = Promise.allSettled([Task.wait('${id}'), handler.tail().next()]);
    setTimeout(() => console.log('waiting'), 100);
    console.log((await waits).map(({ reason }) => reason?.name).join());`);
  await new Promise((resolve) => waiter.stdout.once('data', resolve));
  waiter.kill('SIGSTOP');
  await box.manager.cancelTask(id);
  await box.manager.clean();
  waiter.kill('SIGCONT');
  assert.equal((await waiter.done).stdout, 'waiting\nTaskNotFoundError,TaskNotFoundError\n');
});

test('whoever sees the outcome can read the whole log', async (t) => {
  const box = await sandbox(t);
  const { id } = await queued(box, (handler) => {
    handler.complete();
    for (let line = 0; line < 5000; line++) handler.writeLog(line);
  });
  assert.equal(await box.log(id), Array.from({ length: 5000 }, (_, line) => `${line}\n`).join(''));
});

test('retry reopens a failed or cancelled task, with all its attempts and its log kept', async (t) => {
  const box = await sandbox(t);
  const { id } = await queued(box, Task.shell('echo try; false'), undefined, { retry: { attempts: 2, delay: 0 } });
  const again = await box.manager.waitForTask(await box.manager.retryTask(id));
  assert.deepEqual([again.status, again.attempts, await box.log(id)], ['failed', 2, 'try\n'.repeat(4)]);

  const held = await holding(box);
  await assert.rejects(box.manager.retryTask(held.id), /it is processing/);
  await box.manager.cancelTask(held.id);
  box.write('gate');
  const { status, error } = await box.manager.waitForTask(await box.manager.retryTask(held.id));
  assert.deepEqual([status, error], ['completed', null]);
  await assert.rejects(box.manager.retryTask(held.id), /it is completed/);
});

test('list filters and pages, newest first and without params', async (t) => {
  const box = await sandbox(t);
  await box.manager.pause();
  const options = (index) => ({ name: `n${index % 2}`, group: `g${index % 3}` });
  const ids = await Promise.all(
    Array.from({ length: 105 }, (_, index) => box.manager.enqueue(echo, { index }, options(index))),
  );
  await box.manager.cancelTask(ids[6]);
  const list = async (filter) => (await box.manager.listTasks(filter)).map(({ id }) => ids.indexOf(id));
  assert.deepEqual(await list(), ids.map((_, index) => 104 - index).slice(0, 100));
  assert.deepEqual(await list({ before: ids[5], limit: 3 }), [4, 3, 2]);
  assert.deepEqual(await list({ name: 'n0', group: 'g0', before: ids[13] }), [12, 6, 0]);
  assert.deepEqual(await list({ status: 'cancelled' }), [6]);
  assert.equal('params' in (await box.manager.listTasks())[0], false);
  await assert.rejects(box.manager.listTasks({ status: 'done' }), /one of pending/);
});
