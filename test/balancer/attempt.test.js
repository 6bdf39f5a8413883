import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DriverTimeoutError } from 'taskfork';
import { echo, gate, seedRandom, succeed, taskWith, tried } from './support.js';

test('a timeout fails the driver even after success(), fires its signal and counts for maxFails', async () => {
  let signal;
  const hang = (driver) => {
    signal = driver.signal;
    driver.success();
    return gate().opened;
  };
  const task = taskWith({ slow: hang, 'standby 0 backup': succeed });
  task.getDriver('slow').timeout(5).maxFails(1, 3_600_000);
  const { logs } = await task.run();
  assert.deepEqual(
    logs.map((entry) => entry.success),
    [false, true],
  );
  assert.ok(logs[0].error instanceof DriverTimeoutError);
  assert.equal(logs[0].error.message, 'The driver "slow" timed out after 5 ms.');
  assert.equal(signal.reason, logs[0].error);
  assert.deepEqual(await tried(task), ['standby']);
});

test('a late success() or rejection touches neither its own run nor the next', async () => {
  const drivers = [];
  const keepDriver = (driver, data) => {
    drivers.push(driver);
    return data.opened;
  };
  const task = taskWith({ slow: keepDriver });
  const [first, second] = [gate(), gate()];
  task.getDriver('slow').timeout(1);
  const timedOut = await task.run({ data: first });
  task.getDriver('slow').timeout(null);
  const next = task.run({ data: second });
  await nextTurn();

  drivers[0].success();
  first.break(new Error('too late'));
  second.open();
  assert.equal((await next).success, false);
  await nextTurn();
  assert.deepEqual([timedOut.success, timedOut.logs[0].success], [false, false]);
  assert.equal(timedOut.logs[0].error.name, 'DriverTimeoutError');
  assert.deepEqual(
    drivers.map((driver) => driver.signal.aborted),
    [true, false],
  );
});

test('a timeout beyond what a timer holds does not fire at once', async () => {
  const task = taskWith({ a: (driver) => new Promise((resolve) => setTimeout(() => resolve(driver.success()), 10)) });
  task.getDriver('a').timeout(2 ** 40);
  assert.equal((await task.run()).success, true);
});

test("data set on an attempt's driver ends with the attempt", async () => {
  const task = taskWith({ a: echo });
  task.beforeDriverRun((_task, driver) => driver.data(`${driver.getData()}!`));
  for (const data of ['one', 'two']) assert.equal((await task.run({ data })).logs[0].result, `${data}!`);
});

test("a run keeps the task's data that it began with", async () => {
  const task = taskWith({ a: echo }).beforeRun(() => true);
  const results = await Promise.all([task.data('one').run(), task.data('two').run()]);
  assert.deepEqual(
    results.map(({ logs }) => logs[0].result),
    ['one', 'two'],
  );
});

test('1,000 overlapping runs keep their own outcomes and data', async (t) => {
  seedRandom(t, 99);
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const fates = ['success', 'failure', 'silence', 'throw', 'late'];
  const jobs = Array.from({ length: 1000 }, (_, id) => ({
    id,
    fate: fates[id % fates.length],
    rescued: id % 2 === 0,
    gates: { first: gate(), standby: gate() },
  }));
  let started = 0;
  const task = taskWith({
    first: async (driver, { id, fate, gates }) => {
      started++;
      await gates.first.opened;
      if (fate === 'throw') throw new Error(`job ${id}`);
      if (fate === 'failure') driver.failure();
      else if (fate !== 'silence') driver.success();
      await nextTurn();
      return driver.getData().id;
    },
    'standby 0 backup': async (driver, { rescued, gates }) => {
      if (rescued) driver.success();
      await gates.standby.opened;
      return driver.getTaskData().id;
    },
  });
  task.getDriver('first').timeout(1000);
  const openShuffled = async (name, some) => {
    const shuffled = some.map((job) => [Math.random(), job]).sort(([a], [b]) => a - b);
    for (const [, job] of shuffled) job.gates[name].open();
    await nextTurn();
    await nextTurn();
  };

  const running = Promise.all(jobs.map((data) => task.run({ data })));
  await nextTurn();
  assert.equal(started, 1000);
  await openShuffled(
    'first',
    jobs.filter((job) => job.fate !== 'late'),
  );
  t.mock.timers.tick(1000);
  // The timed-out drivers call success() while their runs wait on the standby.
  await openShuffled('first', jobs);
  await openShuffled('standby', jobs);

  const results = await running;
  for (const { id, fate, rescued } of jobs) {
    const error = { throw: `job ${id}`, late: 'The driver "first" timed out after 1000 ms.' }[fate];
    const expected = [['first', fate === 'success', error ?? id]];
    if (fate !== 'success') expected.push(['standby', rescued, id]);
    const { success, logs } = results[id];
    assert.deepEqual(
      logs.map((entry) => [entry.driver, entry.success, entry.error?.message ?? entry.result]),
      expected,
    );
    assert.equal(success, fate === 'success' || rescued);
  }
  assert.equal(task.getData(), undefined);
});
