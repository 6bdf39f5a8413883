import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { echo, fail, refusal, succeed, taskWith, tried } from './support.js';

const propsOf = (driver) => [driver.name, driver.getWeight(), driver.isBackup()];

for (const [args, expected] of [
  [['a'], ['a', 1, false]],
  [['a 100 backup'], ['a', 100, true]],
  [['backup_sms'], ['backup_sms', 1, false]],
  [['Backup 0'], ['Backup', 0, false]],
  [['\ufeff backup\t007\u00a0 2fa\r\n'], ['2fa', 7, true]],
  [['1e3 5'], ['1e3', 5, false]],
  [['10.0.0.1 backup backup'], ['10.0.0.1', 1, true]],
  [['短信 +3'], ['短信', 3, false]],
  [
    ['a', 0, 'backup', succeed],
    ['a', 0, true],
  ],
  [
    ['a', 'backup', succeed],
    ['a', 1, true],
  ],
  [
    ['a', undefined, null, succeed],
    ['a', 1, false],
  ],
  [
    ['a', '90'],
    ['a', 90, false],
  ],
  [
    ['a', 0.25],
    ['a', 0.25, false],
  ],
]) {
  test(`driver(${JSON.stringify(args)}) is read`, () => {
    assert.deepEqual(propsOf(taskWith({}).driver(...args)), expected);
  });
}

for (const [args, message] of [
  [['a -5'], /weight.*never negative.*-5/],
  [['a', -5], /never negative/],
  [['a', Number.NaN], /NaN/],
  [['a', Number.POSITIVE_INFINITY], /Infinity/],
  [['a 99999999999999999999'], /weight/],
  [['a 1.5'], /whole number/],
  [['a b'], /one name.*"a" and "b"/],
  [['a BACKUP'], /spelled "backup"/],
  [['a 1 2'], /one weight.*1 and 2/],
  [['a 1', 2], /one weight/],
  [['a', succeed, fail], /one work/],
  [['a', { weight: 2 }], /argument must be/],
  [['  '], /needs a name/],
  [['100 backup'], /needs a name/],
  [[], /needs a name/],
]) {
  test(`driver(${args.map(String)}) is refused`, () => {
    const task = taskWith({});
    assert.throws(() => task.driver(...args), refusal(message));
    assert.equal(task.hasDriver('a'), false);
  });
}

test('config words come in any order', () => {
  const names = fc.stringMatching(/^\d*[a-z_][\w.-]*$/).filter((name) => name !== 'backup');
  const orders = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
  const property = fc.property(names, fc.nat(), fc.boolean(), orders, (name, weight, backup, order) => {
    const words = [name, weight, backup ? 'backup' : ''];
    const driver = taskWith({}).driver(order.map((index) => words[index]).join(' '));
    assert.deepEqual(propsOf(driver), [name, weight, backup]);
  });
  fc.assert(property, { seed: 1 });
});

test('a duplicate name is refused, and the first driver stays', async () => {
  const task = taskWith({ a: succeed });
  assert.throws(() => task.driver('a 5', fail), refusal(/"a" already exists/));
  assert.equal((await task.run()).success, true);
});

test('setters chain', async () => {
  const task = taskWith({});
  const driver = task.driver('a').weight(0).backUp().timeout(60_000).maxFails(1, 5).data('own').work(echo);
  assert.equal(driver, task.getDriver('a'));
  assert.deepEqual(propsOf(driver), ['a', 0, true]);
  assert.equal((await task.run()).logs[0].result, 'own');
  assert.equal(driver.backup(false).isBackup(), false);
});

test('setters refuse bad values', () => {
  const driver = taskWith({}).driver('a');
  assert.throws(() => driver.weight(-1), refusal(/weight/));
  assert.throws(() => driver.weight('5'), refusal(/weight/));
  assert.throws(() => driver.backup('no'), refusal(/true or false/));
  assert.throws(() => driver.work('send'), refusal(/a function/));
  assert.throws(() => driver.timeout('5s'), refusal(/milliseconds/));
  assert.throws(() => driver.timeout(0), refusal(/from 1 up/));
  assert.throws(() => driver.maxFails(1.5, 10), refusal(/whole number/));
  assert.throws(() => driver.maxFails(1, -1), refusal(/forMs/));
});

test('reset() sets the props afresh, and a renamed driver keeps its work and its place', async () => {
  const task = taskWith({ 'a 5 backup': fail, 'b 0 backup': fail });
  const driver = task.getDriver('a');
  assert.deepEqual(propsOf(driver.reset('7')), ['a', 7, false]);
  assert.throws(() => driver.reset('b 9'), refusal(/already exists/));
  assert.deepEqual(propsOf(driver), ['a', 7, false]);

  driver.reset('c', 0, 'backup');
  assert.equal(task.hasDriver('a'), false);
  const { logs } = await task.run();
  assert.deepEqual(
    logs.map((entry) => [entry.driver, entry.error]),
    [
      ['c', null],
      ['b', null],
    ],
  );
  driver.reset(succeed);
  assert.deepEqual(await tried(task), ['c']);
});

test('removeDriver() and destroy() free the name, and a stale driver cannot touch its successor', () => {
  const task = taskWith({ a: fail, b: fail });
  const stale = task.getDriver('a');
  stale.destroy();
  assert.equal(task.removeDriver('b').hasDriver('b'), false);
  const successor = task.driver('a');
  stale.destroy();
  stale.reset('z');
  assert.equal(task.getDriver('a'), successor);
  assert.equal(task.hasDriver('z'), false);
});

test('an unknown driver is refused with the nearest name', async () => {
  const task = taskWith({ primary: succeed });
  const unknown = refusal(/Unknown driver "primry". Did you mean "primary"/);
  assert.throws(() => task.getDriver('primry'), unknown);
  assert.throws(() => task.removeDriver('primry'), unknown);
  await assert.rejects(task.run({ driver: 'primry' }), unknown);
});

test('success() on the shared driver points to the one that the work receives', () => {
  assert.throws(() => taskWith({}).driver('a').success(), refusal(/the one that the work receives/));
});

test('success and failure can be passed as callbacks', async () => {
  const { logs } = await taskWith({
    first: (driver) => Promise.reject(new Error('down')).then(driver.success, driver.failure),
    'second 0 backup': (driver) => Promise.resolve().then(driver.success, driver.failure),
  }).run();
  assert.deepEqual(
    logs.map(({ success, error }) => [success, error]),
    [
      [false, null],
      [true, null],
    ],
  );
});
