import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Task, TaskBatch, TaskGroup } from 'taskfork';
import { snapshot } from '../../src/common/snapshot.ts';
import { sandbox } from '../support/sandbox.js';
import { echo } from '../support/works.js';

const LATER = { delay: 3_600_000 };

test('a task keeps the params and options that it was handed', async (t) => {
  const { manager } = await sandbox(t);
  manager.registerMiddleware(async (task) => task);
  const ways = {
    group(params, options) {
      const group = new TaskGroup('g', { manager }).add(echo, params, options);
      return () => group.dispatch();
    },
    batch(params, options) {
      const batch = new TaskBatch([{ work: echo, params, ...options }], { manager });
      return () => batch.dispatch();
    },
    request(data, options) {
      const batch = new TaskBatch([{ work: Task.http({ url: 'http://127.0.0.1:9', data }), ...options }], { manager });
      return () => batch.dispatch();
    },
    'enqueue with async middleware'(params, options) {
      const id = manager.enqueue(echo, params, options);
      return async () => [await id];
    },
  };
  for (const [name, handOver] of Object.entries(ways)) {
    const params = { pages: [{ page: 1 }], at: new Date(0) };
    const options = { ...LATER, retry: { attempts: 2 } };
    const dispatch = handOver(params, options);
    params.pages[0].page = options.retry.attempts = params.at.setTime(9);
    const record = await manager.getTaskStatus((await dispatch())[0]);
    assert.deepEqual(
      [record.params, record.maxAttempts],
      [{ pages: [{ page: 1 }], at: new Date(0).toJSON() }, 2],
      name,
    );
  }
});

test('a Task keeps what it was made with', async (t) => {
  const box = await sandbox(t);
  const printed = await box.script(`
    const [params, env] = [{ page: 1 }, { MODE: 'first' }];
    const task = new Task((_handler, { page }) => page + process.env.MODE, params, { env });
    params.page = env.MODE = 'changed';
    console.log((await Task.wait(await task.run())).result);`);
  assert.equal(printed, '1first');
});

test('middleware sees Dates and instances, and a bad item is reported at dispatch', async (t) => {
  const { manager } = await sandbox(t);
  const params = { at: new Date(5), link: new URL('http://127.0.0.1/') };
  const cycle = {};
  cycle.left = cycle.right = cycle;
  let deep = [];
  for (let depth = 0; depth < 100_000; depth++) deep = [deep];

  for (const [bad, message] of [
    [cycle, /closes a cycle/],
    [deep, /nested over/],
  ]) {
    const seen = [];
    const group = new TaskGroup('g', { manager }).add(echo, params).add(echo, bad);
    await assert.rejects(group.middleware((task) => seen.push(task.params) && task).dispatch(), { index: 1, message });
    assert.deepEqual(seen[0], params);
  }
});

test('a snapshot has the JSON of its original', () => {
  const hidden = Object.defineProperty({ secret: 1 }, 'toJSON', { value: () => 'shown' });
  const examples = [[hidden], [JSON.parse('{"__proto__":{"a":1}}')]];
  const isFaithful = (value) => JSON.stringify(snapshot(value)) === JSON.stringify(value);
  fc.assert(fc.property(fc.anything({ withDate: true, withNullPrototype: true }), isFaithful), { seed: 1, examples });
});
