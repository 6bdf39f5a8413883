import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encodeJson } from '../../src/common/json.ts';
import { echo, fail, refusal, succeed, taskWith, tried } from './support.js';

const throwing = (value) => () => {
  throw value;
};

test('the result has the outcome, the times and an entry for each driver that ran', async (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: 100 });
  const error = new Error('down');
  const slowly = (work) => async (driver, data) => {
    t.mock.timers.tick(10);
    return work(driver, data);
  };
  const task = taskWith({ a: slowly(throwing(error)), 'b 0 backup': slowly(echo) });
  const result = await task.run({ data: 'sent' });
  assert.deepEqual(result, {
    success: true,
    time: { startedAt: 100, finishedAt: 120 },
    logs: [
      { driver: 'a', success: false, time: { startedAt: 100, finishedAt: 110 }, result: null, error },
      { driver: 'b', success: true, time: { startedAt: 110, finishedAt: 120 }, result: 'sent', error: null },
    ],
  });
  assert.equal(result.logs[0].error, error);
});

for (const [name, steps, expected] of [
  ['returning true', [() => true], false],
  ['success()', [succeed], true],
  ['failure()', [fail], false],
  ['success() then failure()', [succeed, fail], false],
  ['failure() then success()', [fail, succeed], true],
  ['success() then a throw', [succeed, throwing(new Error('late'))], false],
]) {
  test(`${name} is a ${expected ? 'success' : 'failure'}`, async () => {
    const task = taskWith({ a: (driver) => steps.map((step) => step(driver)).at(-1) });
    assert.equal((await task.run()).success, expected);
  });
}

test('whatever is thrown reaches the logs, and survives as JSON', async () => {
  const task = taskWith({
    'a 0 backup': throwing(new RangeError('no route to https://me:secret@sms.test')),
    'b 0 backup': throwing('text'),
    'c 0 backup': () => Promise.reject(),
    'd 0 backup': undefined,
  });
  const { logs } = JSON.parse(encodeJson(await task.run(), 'result'));
  assert.deepEqual(
    logs.map(({ error }) => `${error.name}: ${error.message}`),
    [
      'RangeError: no route to https://me:***@sms.test',
      'Error: text',
      'Error: The driver threw undefined.',
      'InvalidInputError: The driver "d" has no work. Give it some with work(fn).',
    ],
  );
});

test('a task with no drivers, and bad options, are refused', async () => {
  await assert.rejects(taskWith({}).run(), refusal(/has no drivers/));
  await assert.rejects(taskWith({ a: succeed }).run({ date: 1 }), refusal(/Did you mean "data"/));
  await assert.rejects(taskWith({ a: succeed }).run('a'), refusal(/must be an object/));
});

test("a driver gets its own data, else the run's, else the task's, and a run's data does not outlast it", async () => {
  const report = (driver, data) => [data, driver.getData(), driver.getDriverData(), driver.getTaskData()];
  const task = taskWith({ a: report }).data('task');
  const seen = async (options) => (await task.run(options)).logs[0].result;
  assert.deepEqual(await seen({ data: 'run' }), ['run', 'run', undefined, 'run']);
  assert.deepEqual(await seen(), ['task', 'task', undefined, 'task']);
  assert.equal(task.getDriver('a').getData(), 'task');
  task.getDriver('a').data('own');
  assert.deepEqual(await seen({ data: 'run' }), ['own', 'own', 'own', 'run']);
  task.getDriver('a').data(undefined);
  assert.deepEqual(await seen({ data: undefined }), ['task', 'task', undefined, 'task']);
});

for (const value of [0, '', false, null, Number.NaN]) {
  test(`${typeof value} ${value} is data, and a result`, async () => {
    const task = taskWith({ a: echo }).data('task');
    const seen = async (options) => (await task.run(options)).logs[0].result;
    assert.equal(await seen({ data: value }), value);
    task.data(value);
    assert.equal(await seen(), value);
    task.getDriver('a').data(value);
    assert.equal(await seen({ data: 'run' }), value);
  });
}

test('a driver that is removed during a run gets no turn, but one under way finishes', async () => {
  const task = taskWith({
    a: () => void task.removeDriver('b'),
    'b 0 backup': succeed,
    'c 0 backup': succeed,
    'd 0 backup': (driver) => {
      driver.destroy();
      driver.success();
    },
  });
  task.beforeDriverRun((_task, driver) => (driver.name === 'c' ? driver.destroy() : undefined));
  const { success, logs } = await task.run();
  assert.deepEqual([success, logs.map((entry) => entry.driver)], [true, ['a', 'd']]);
  assert.equal(task.hasDriver('d'), false);
});

test('a driver that is added during a run joins the next one', async () => {
  const task = taskWith({ a: () => task.hasDriver('b') || void task.driver('b 0 backup', succeed) });
  assert.deepEqual(await tried(task), ['a']);
  assert.deepEqual(await tried(task), ['a', 'b']);
});
