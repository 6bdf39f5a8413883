import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { fail, seedRandom, succeed, taskWith, tried } from './support.js';

test('the draw is in proportion to weight, backups included', async (t) => {
  seedRandom(t, 12345);
  const task = taskWith({ 'a 60': succeed, 'z 0 backup': succeed, 'b 30 backup': succeed, 'c 9': succeed, d: succeed });
  const runs = 20_000;
  const counts = { a: 0, b: 0, c: 0, d: 0, z: 0 };
  for (let run = 0; run < runs; run++) counts[(await tried(task))[0]]++;
  for (const [name, share] of Object.entries({ a: 0.6, b: 0.3, c: 0.09, d: 0.01, z: 0 })) {
    const deviation = Math.sqrt(runs * share * (1 - share));
    assert.ok(Math.abs(counts[name] - runs * share) <= 4 * deviation, `${name} was drawn ${counts[name]} times`);
  }
});

test('a weight of 0 is not drawn at either end of the range', async (t) => {
  const task = taskWith({ 'first 0': succeed, a: succeed, b: succeed, 'last 0': succeed });
  const random = t.mock.method(Math, 'random', () => 0);
  assert.deepEqual(await tried(task), ['a']);
  random.mock.mockImplementation(() => 1 - 2 ** -53);
  assert.deepEqual(await tried(task), ['b']);
});

test('a named driver goes first, then the other backups in order until one succeeds', async () => {
  const task = taskWith({ a: succeed, 'b backup': fail, 'c 0 backup': fail, 'd backup': succeed, 'e backup': succeed });
  assert.deepEqual(await tried(task, { driver: 'c' }), ['c', 'b', 'd']);
});

test('with every weight 0 the run starts with the backups, and fails if there are none', async () => {
  assert.deepEqual(await tried(taskWith({ 'a 0': succeed, 'b 0 backup': fail, 'c 0 backup': succeed })), ['b', 'c']);
  const { success, logs } = await taskWith({ 'a 0': succeed }).run();
  assert.deepEqual({ success, logs }, { success: false, logs: [] });
});

test('any set of drivers runs as a draw, then the backups once each, up to the first success', async (t) => {
  seedRandom(t, 7);
  const shape = fc.record({ weight: fc.nat(2), backup: fc.boolean(), works: fc.boolean() });
  const property = fc.asyncProperty(fc.array(shape, { minLength: 1 }), async (shapes) => {
    const drivers = shapes.map((each, index) => ({ ...each, name: `d${index}` }));
    const task = taskWith({});
    for (const { name, weight, backup, works } of drivers)
      task.driver(name, weight, works ? succeed : fail).backup(backup);
    const { success, logs } = await task.run();

    const drawn = drivers.filter(({ name, weight }) => weight > 0 && name === logs[0].driver);
    assert.equal(
      drawn.length === 1,
      drivers.some(({ weight }) => weight > 0),
    );
    const order = [...drawn, ...drivers.filter((each) => each.backup && each !== drawn[0])];
    const winner = order.findIndex(({ works }) => works);
    const expected = winner < 0 ? order : order.slice(0, winner + 1);
    assert.deepEqual(
      logs.map((entry) => entry.driver),
      expected.map(({ name }) => name),
    );
    assert.equal(success, winner >= 0);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

/** Stops the clock, and makes the draw pick the first driver that takes part. */
function predictable(t) {
  t.mock.timers.enable({ apis: ['Date'] });
  t.mock.method(Math, 'random', () => 0);
}

const obey = (driver, data) => (data === 'up' ? driver.success() : driver.failure());

test('maxFails rests a driver for its time, and one more failure rests it again', async (t) => {
  predictable(t);
  const task = taskWith({ a: obey, b: succeed });
  task.getDriver('a').maxFails(2, 1000);
  const turns = [];
  for (const wait of [0, 0, 0, 999, 1, 0]) {
    t.mock.timers.tick(wait);
    turns.push(...(await tried(task)));
  }
  assert.deepEqual(turns, ['a', 'a', 'b', 'b', 'a', 'b']);
});

test('only failures in a row count, and a resting driver can be named', async (t) => {
  predictable(t);
  const task = taskWith({ a: obey, b: succeed });
  task.getDriver('a').maxFails(2, 1000);
  const turns = [];
  for (const data of ['down', 'up', 'down', 'down', 'down']) turns.push(...(await tried(task, { data })));
  assert.deepEqual(turns, ['a', 'a', 'a', 'a', 'b']);
  assert.deepEqual(await tried(task, { driver: 'a', data: 'up' }), ['a']);
  assert.deepEqual(await tried(task), ['a']);
});

test('while the only weighted driver rests, runs start with the standby', async (t) => {
  predictable(t);
  const task = taskWith({ 'primary 100 backup': fail, 'standby 0 backup': obey });
  const primary = task.getDriver('primary').maxFails(1, 1000);
  assert.deepEqual(await tried(task, { data: 'up' }), ['primary', 'standby']);
  assert.deepEqual(await tried(task, { data: 'up' }), ['standby']);
  assert.deepEqual(await tried(task, { data: 'down' }), ['standby', 'primary']);
  primary.maxFails(0);
  assert.deepEqual(await tried(task, { data: 'up' }), ['primary', 'standby']);
});

test('when every driver rests, they are all tried', async (t) => {
  predictable(t);
  const task = taskWith({ a: fail, b: fail, 'c 0 backup': fail, 'disabled 0': succeed });
  for (const name of ['a', 'b', 'c']) task.getDriver(name).maxFails(1, 1000);
  assert.deepEqual(await tried(task), ['a', 'c']);
  assert.deepEqual(await tried(task), ['b', 'c']);
  assert.deepEqual(await tried(task), ['a', 'c', 'b']);
});
