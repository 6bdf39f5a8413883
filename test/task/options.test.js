import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Task } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { echo, fail, forked, holding, note, queued } from '../support/works.js';

const HOUR = 3_600_000;

test('a bad option is refused with its name, and nothing is stored', async (t) => {
  const box = await sandbox(t);
  const refusals = [
    [{ priorty: 1 }, /Unknown option "priorty"\. Did you mean "priority"/],
    [{ retry: { attemps: 2 } }, /Did you mean "attempts"/],
    [{ retry: 3 }, /"retry" must be an object such as/],
    [{ retry: { attempts: 0 } }, /retry\.attempts must be a whole number from 1/],
    [{ priority: 1.5 }, /"priority" must be an integer/],
    [{ delay: '5s' }, /"delay" must be a number of milliseconds/],
    [{ timeout: -1 }, /"timeout"/],
    [{ runAt: new Date('never') }, /"runAt" must be a Date/],
    [{ repeat: { every: 0 } }, /repeat\.every/],
    [{ lock: '' }, /"lock" must be text/],
    [{ env: { PORT: 80 } }, /env\.PORT must be a string/],
    [{ after: ['nope'] }, /"after" has the id "nope"/],
    [{ onFailure: './missing.js' }, /no file .*missing\.js/],
    [{ handler: {} }, /instance of a Handler/],
    ['high', /must be an object/],
  ];
  for (const [options, message] of refusals)
    await assert.rejects(box.manager.enqueue(echo, {}, options), { name: 'InvalidInputError', message });
  assert.deepEqual(await box.manager.listTasks(), []);
});

test('tasks start by priority, and then in the order they came', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  await box.manager.pause();
  const priorities = { d: undefined, f: -3, b: Task.PRIORITY_HIGH, e: Task.PRIORITY_LOW, c: { priority: 20 }, a: 1000 };
  for (const [line, priority] of Object.entries(priorities))
    await box.manager.enqueue(note, { file: box.path('notes'), line }, priority);
  await box.manager.resume();
  await until(() => box.lines('notes').length === 6);
  assert.equal(box.lines('notes').join(''), 'abcdef');
});

for (const [call, submit] of Object.entries({ enqueue: queued, run: forked })) {
  test(`with ${call}()`, async (t) => {
    const box = await sandbox(t);

    await t.test('delay and runAt hold a task back', async () => {
      const runAt = new Date(Date.now() + 400);
      const [delayed, timed] = await Promise.all(
        [{ delay: 300 }, { runAt }].map((options) => submit(box, echo, {}, options)),
      );
      assert.ok(delayed.startedAt >= delayed.createdAt + 300 && timed.startedAt >= runAt);
    });

    await t.test('retry waits longer after each failure, up to maxDelay', async () => {
      const { status, attempts, error, history, runAt } = await submit(
        box,
        fail,
        {},
        { retry: { attempts: 4, delay: 20, multiplier: 3, maxDelay: 100 } },
      );
      assert.deepEqual([status, attempts, error.message, runAt - history[2].endedAt], ['failed', 4, 'It broke.', 100]);
      for (const [index, wait] of [20, 60, 100].entries())
        assert.ok(history[index + 1].startedAt - history[index].endedAt >= wait);
    });

    await t.test('a PermanentError is not retried', async () => {
      const work = async () => Promise.reject(new (await import('taskfork')).PermanentError('No such user.'));
      const { status, attempts, error } = await submit(box, work, {}, { retry: { delay: 0 } });
      assert.deepEqual([status, attempts, error.name], ['failed', 1, 'PermanentError']);
    });

    await t.test('a timeout counts as a failed attempt', async () => {
      const { history } = await submit(box, Task.command(['sleep', '99']), undefined, {
        timeout: 50,
        retry: { attempts: 2, delay: 0 },
      });
      assert.deepEqual(
        history.map(({ error }) => error.name),
        ['TimeoutError', 'TimeoutError'],
      );
    });

    await t.test('a lock keeps a second task pending', async () => {
      const first = await holding(box, { lock: 'db' });
      const second = await box.manager[call](echo, {}, { lock: 'db' });
      assert.equal((await submit(box, echo, {}, { lock: 'other' })).status, 'completed');
      assert.equal((await box.manager.getTaskStatus(second)).waitingFor, 'the lock "db"');
      await box.manager.cancelTask(first.id);
      assert.equal((await box.manager.waitForTask(second)).status, 'completed');
    });

    await t.test('unique returns the unfinished task that has the key', async () => {
      const first = await box.manager.enqueue(echo, {}, { unique: 'key', delay: HOUR });
      assert.equal(await box.manager[call](fail, {}, { unique: 'key' }), first);
      await box.manager.cancelTask(first);
      assert.notEqual((await submit(box, echo, {}, { unique: 'key' })).id, first);
    });

    await t.test('after waits for all of its tasks to complete', async () => {
      const after = [(await queued(box, echo)).id, (await holding(box, {}, 'after')).id];
      const id = await box.manager[call](echo, {}, { after });
      assert.match((await box.manager.getTaskStatus(id)).waitingFor, /runs after/);
      box.write('after');
      assert.equal((await box.manager.waitForTask(id)).status, 'completed');
    });

    await t.test('env is added to that of the submitter, and cwd replaces it', async () => {
      const look = () => [process.env.ADDED, process.env.PATH, process.cwd()];
      const { result } = await submit(box, look, {}, { env: { ADDED: 'yes' }, cwd: box.dir });
      assert.deepEqual(result, ['yes', process.env.PATH, box.dir]);
    });
  });
}

test('a task is cancelled, with the reason, when one that it runs after fails', async (t) => {
  const box = await sandbox(t);
  await box.manager.pause();
  const first = await box.manager.enqueue(fail);
  const second = await box.manager.enqueue(echo, {}, { after: [first] });
  const third = await box.manager.enqueue(echo, {}, { after: [second] });
  await box.manager.resume();
  assert.match(
    (await box.manager.waitForTask(third)).error.message,
    new RegExp(`after ${second}, which was cancelled`),
  );
  for (const { status, error } of [
    await box.manager.getTaskStatus(second),
    await queued(box, echo, {}, { after: [first] }),
  ]) {
    assert.deepEqual([status, error.message], ['cancelled', `It was to run after ${first}, which failed.`]);
  }
});

test('a task that is cancelled between its attempts is not retried', async (t) => {
  const box = await sandbox(t);
  const id = await box.manager.enqueueWithRetry(fail, {}, { delay: HOUR });
  assert.equal((await box.untilStatus(id, 'retrying')).waitingFor, 'its delay to pass');
  assert.equal(await box.manager.cancelTask(id), true);
  assert.equal(await box.statusOf(id), 'cancelled');
});

test('repeat runs again under one id, and each occurrence has its own attempts', async (t) => {
  const box = await sandbox(t);
  const everyOther = Task.shell('echo run; rm marker 2> /dev/null || ! touch marker');
  const options = { cwd: box.dir, repeat: { every: 30, times: 3 }, retry: { attempts: 2, delay: 0 } };
  const { id, status, attempts } = await queued(box, everyOther, undefined, options);
  assert.deepEqual([status, attempts, await box.log(id)], ['completed', 2, 'run\n'.repeat(6)]);

  const endless = await box.manager.enqueue(() => console.log('run'), {}, { repeat: { every: 1 } });
  await box.untilLog(endless, 'run\n'.repeat(5));
  assert.equal(await box.manager.cancelTask(endless), true);
  assert.equal(await box.statusOf(endless), 'cancelled');
});

test('onFailure is queued once the attempts are used up, with the record as its params', async (t) => {
  const box = await sandbox(t);
  await queued(box, note, { file: box.path('notes') }, { onFailure: echo });
  await box.manager.cancelTask(await box.manager.enqueue(fail, {}, { onFailure: echo, delay: HOUR }));
  const { id } = await queued(box, fail, { message: 'Twice.' }, { onFailure: echo, retry: { attempts: 2, delay: 0 } });

  const followUps = await box.manager.listTasks({ name: 'echo' });
  assert.equal(followUps.length, 1);
  const { result } = await box.manager.waitForTask(followUps[0].id);
  assert.deepEqual([result.id, result.status, result.attempts, result.error.message], [id, 'failed', 2, 'Twice.']);
});

test('an onFailure with a unique key is queued once', async (t) => {
  const box = await sandbox(t);
  const onFailure = { work: echo, unique: 'alert', delay: HOUR };
  await Promise.all([1, 2].map(() => queued(box, fail, {}, { onFailure })));
  assert.equal((await box.manager.listTasks({ name: 'echo' })).length, 1);
});
