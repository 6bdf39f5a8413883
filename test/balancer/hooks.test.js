import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { echo, fail, refusal, succeed, taskWith, tried } from './support.js';

const CREATE_HOOKS = ['beforeCreateDriver', 'afterCreateDriver'];
const RUN_HOOKS = ['beforeRun', 'beforeDriverRun', 'afterDriverRun', 'afterRun'];
const HOOKS = [...CREATE_HOOKS, ...RUN_HOOKS];

test('the hooks fire in order, each with the task and its subject', async () => {
  const task = taskWith({});
  const calls = [];
  for (const name of HOOKS) task.hook(name, (...args) => void calls.push({ name, args: args.slice(0, -3) }));
  const driver = task.driver('a 3 backup', succeed);
  const result = await task.run({ data: 'run' });

  assert.deepEqual(
    calls.map(({ name }) => name),
    HOOKS,
  );
  assert.ok(calls.every(({ args }) => args[0] === task));
  const [props, created, nothing, running, driverResult, runResult] = calls.map(({ args }) => args[1]);
  assert.deepEqual(props, { name: 'a', weight: 3, backup: true, work: succeed });
  assert.equal(created, driver);
  assert.equal(nothing, undefined);
  assert.deepEqual([running.name, running.getData()], ['a', 'run']);
  assert.equal(driverResult, result.logs[0]);
  assert.equal(runResult, result);
});

for (const name of HOOKS) {
  test(`${name} handlers get index, handlers and the previous value, and override replaces them`, async () => {
    const seen = [];
    const handlers = [0, undefined, true].map((value) => (...args) => {
      seen.push(args.slice(-3));
      return RUN_HOOKS.includes(name) && value === 0 ? nextTurn(value) : value;
    });
    const task = taskWith({})[name](() => assert.fail('overridden'));
    task[name](handlers[0], true).hook(name, handlers[1])[name](handlers[2]);
    task.driver('a', succeed);
    await task.run();
    assert.deepEqual(seen, [
      [0, handlers, null],
      [1, handlers, 0],
      [2, handlers, undefined],
    ]);
  });

  test(`an error from ${name} reaches the caller, and the task goes on working`, async () => {
    const error = new Error('from the hook');
    const task = taskWith({}).hook(name, () => {
      throw error;
    });
    await assert.rejects(async () => task.driver('a', succeed) && task.run(), error);
    assert.equal(task.hasDriver('a'), RUN_HOOKS.includes(name));
    task.hook(name, () => {}, true).driver('b', succeed);
    assert.equal((await task.run()).success, true);
  });
}

test('the last object from beforeCreateDriver is merged into the props', async () => {
  const task = taskWith({}).beforeCreateDriver(() => ({ backup: true }));
  task.beforeCreateDriver((_task, { name }) => ({ name: `eu-${name}`, weight: 7, data: 'own', work: echo }));
  const driver = task.driver('a');
  assert.deepEqual([driver.name, driver.getWeight(), driver.isBackup()], ['eu-a', 7, false]);
  assert.equal((await task.run({ driver: 'eu-a' })).logs[0].result, 'own');
});

test('props from beforeCreateDriver are checked, and it cannot be async', () => {
  for (const [changes, message] of [
    [{ weight: -1 }, /never negative/],
    [{ wieght: 1 }, /Did you mean "weight"/],
    [{ name: 'taken' }, /already exists/],
    [{ work: 5 }, /a function/],
    [Promise.resolve({}), /cannot be async/],
  ]) {
    assert.throws(
      () =>
        taskWith({ taken: fail })
          .beforeCreateDriver(() => changes)
          .driver('a'),
      refusal(message),
    );
  }
});

test('false from the last beforeRun handler stops the run, and nothing else does', async (t) => {
  const work = t.mock.fn(succeed);
  const task = taskWith({ a: work }).beforeRun(async () => false);
  assert.equal(await task.run(), false);
  assert.equal(work.mock.callCount(), 0);
  for (const value of [undefined, null, 0, '']) assert.equal((await task.beforeRun(() => value).run()).success, true);
});

test('beforeRun can prepare the data and the drivers', async () => {
  const task = taskWith({}).beforeRun(async (each) => each.data(await nextTurn('loaded')).driver('a', echo));
  assert.equal((await task.run()).logs[0].result, 'loaded');
});

test('false from beforeDriverRun skips to the next backup, with no entry and no failure counted', async () => {
  const task = taskWith({ a: succeed, 'b 0 backup': succeed, 'c 0 backup': succeed });
  task.getDriver('a').maxFails(1, 3_600_000);
  assert.deepEqual(await tried(task.beforeDriverRun(async (_task, driver) => driver.name === 'c')), ['c']);
  assert.deepEqual(await tried(task.beforeDriverRun(() => false)), []);
  assert.deepEqual(await tried(task.beforeDriverRun(() => 0)), ['a']);
});

test('the values of afterCreateDriver and afterDriverRun have no effect', async () => {
  const task = taskWith({})
    .afterCreateDriver(() => false)
    .afterDriverRun(async () => ({ success: true }));
  task.driver('a', fail);
  task.driver('b 0 backup', fail);
  assert.deepEqual(await tried(task), ['a', 'b']);
});

test('anything from afterRun but a boolean, null or undefined replaces the result', async () => {
  const runWith = (value) =>
    taskWith({ a: succeed })
      .afterRun(async () => value)
      .run();
  for (const value of [0, '', 'done', { id: 1 }]) assert.equal(await runWith(value), value);
  for (const value of [true, false, null, undefined]) assert.equal((await runWith(value)).logs.length, 1);
});

test('a handler that is added while its hook fires waits for the next time', async () => {
  const task = taskWith({ a: succeed }).beforeRun((each) => each.beforeRun(() => false));
  assert.equal((await task.run()).success, true);
  assert.equal(await task.run(), false);
});

test('an unknown hook or a bad handler is refused', () => {
  assert.throws(
    () => taskWith({}).hook('beforeRn', fail),
    refusal(/Unknown hook "beforeRn". Did you mean "beforeRun"/),
  );
  assert.throws(() => taskWith({}).afterRun('log'), refusal(/handler of afterRun must be a function/));
});
