import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { TaskBatch, TaskGroup, WaitTimeoutError } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { echo, fail, hold, holding, queued } from '../support/works.js';

const WAIT = 60_000;
const field = (records, name) => Object.values(records).map((record) => record[name]);

function mostAtOnce(records) {
  const all = Object.values(records);
  return Math.max(
    ...all.map(
      ({ startedAt: at }) => all.filter(({ startedAt, completedAt }) => startedAt <= at && at < completedAt).length,
    ),
  );
}

test('a group waits for the tasks of its own dispatch', async (t) => {
  const box = await sandbox(t);
  await holding(box, { group: 'thumbnails' });
  const group = new TaskGroup('thumbnails', box).add(echo, { n: 1 }, 20).add(echo, { n: 2 }, { name: 'second' });
  const records = await group.wait(WAIT);
  assert.deepEqual(Object.keys(records), await group.dispatch());
  assert.deepEqual(
    ['result', 'priority', 'name', 'group'].map((name) => field(records, name)),
    [
      [{ n: 1 }, { n: 2 }],
      [20, 10],
      ['echo', 'second'],
      ['thumbnails', 'thumbnails'],
    ],
  );
  assert.deepEqual(await new TaskGroup(undefined, box).wait(), {});
});

test('a group with a concurrency has that many slots, beside those of the manager', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  await holding(box, {}, 'never');
  const group = new TaskGroup('limited', box).concurrency(2);
  for (let count = 0; count < 4; count++) group.add(hold, { gate: box.path('gate') });
  const ids = await group.dispatch();
  const other = await box.script(`console.log(await Task.execute(() => {}, {}, { group: 'limited' }))`);
  for (const id of ids.slice(0, 2)) await box.untilLog(id, 'holding');
  assert.equal((await box.manager.getTaskStatus(other)).waitingFor, 'a free slot in the group "limited"');
  box.write('gate');
  assert.equal(mostAtOnce(await box.manager.waitForGroup('limited')), 2);

  const [shared] = await new TaskGroup('limited', box).concurrency(null).add(echo).dispatch();
  assert.equal((await box.manager.getTaskStatus(shared)).waitingFor, 'a free slot');
});

test('a new limit counts the tasks of the group that are running already', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const running = await holding(box, { group: 'late' });
  const waiting = await box.manager.enqueue(echo, {}, { group: 'late' });
  await box.manager.setConcurrency(1, 'late');
  assert.equal((await box.manager.waitForTask(await box.manager.enqueue(echo), 30_000)).status, 'completed');
  box.write('gate');
  const records = await box.manager.waitForGroup('late');
  assert.ok(records[waiting].startedAt >= records[running.id].completedAt);
});

test('a final failure cancels the rest of its dispatch, and nothing else', async (t) => {
  const box = await sandbox(t);
  const bystander = await box.manager.enqueueDelayed(echo, {}, 3_600_000, { group: 'g' });
  const group = new TaskGroup('g', box)
    .add(hold)
    .add(fail, {}, { retry: { attempts: 2, delay: 0 } })
    .add(echo, {}, { delay: 3_600_000 });
  const records = await group.wait(WAIT);
  assert.deepEqual(field(records, 'status'), ['cancelled', 'failed', 'cancelled']);
  const [held, failed] = Object.values(records);
  assert.deepEqual([failed.attempts, held.error.message], [2, `Task ${failed.id} of its group failed.`]);
  assert.equal((await box.manager.getTaskStatus(bystander)).status, 'pending');
});

test('a failure cancels nothing with allowFailures(), in a batch, or with the group option', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const sets = [
    new TaskGroup('g', box).allowFailures().add(fail).add(echo),
    new TaskBatch(
      [fail, echo].map((work) => ({ work, group: 'g' })),
      box,
    ),
  ];
  for (const set of sets) assert.deepEqual(field(await set.wait(WAIT), 'status'), ['failed', 'completed']);
});

test('a wait that times out carries the records so far, and cancel says whether it got every task', async (t) => {
  const box = await sandbox(t);
  const group = new TaskGroup(undefined, box).add(echo).add(hold);
  const [first, second] = await group.dispatch();
  await box.manager.waitForTask(first);
  await box.untilLog(second, 'holding');
  const error = await group.wait(10).catch((thrown) => thrown);
  assert.ok(error instanceof WaitTimeoutError);
  assert.doesNotMatch(inspect(error), /status/);
  assert.deepEqual(field(error.records, 'status'), ['completed', 'processing']);
  assert.equal(await group.cancel(), false);
  assert.deepEqual(field(await group.wait(), 'status'), ['completed', 'cancelled']);

  const batch = new TaskBatch([hold, hold, hold], box);
  await batch.dispatch();
  assert.equal(await batch.cancel(), true);
});

test('a batch takes works and items, and gives their ids in order', async (t) => {
  const box = await sandbox(t);
  class Notify {
    handle({ id }) {
      return id;
    }
  }
  const batch = new TaskBatch(
    [
      { class: Notify, params: { id: 1 }, priority: 1 },
      box.write('sweep.js', 'export default () => 2;'),
      { work: echo, params: 3 },
    ],
    box,
  );
  const ids = await batch.dispatch(7);
  const records = await box.manager.waitForBatch(batch.id, WAIT);
  assert.deepEqual(
    ids.map((id) => [records[id].result, records[id].priority, records[id].batch]),
    [1, 2, 3].map((n) => [n, 7, batch.id]),
  );
});

test('a bad item is named by its index, and nothing of its batch is stored', async (t) => {
  const box = await sandbox(t);
  for (const bad of [
    './missing.js',
    { work: echo, params: { n: 1n } },
    { work: echo, prio: 1 },
    { work: echo, after: ['nope'] },
    null,
  ]) {
    await assert.rejects(new TaskBatch([echo, echo, bad], box).dispatch(), { message: /^Item 2: /, index: 2 });
  }
  assert.deepEqual(await box.manager.listTasks(), []);
});

test('middleware of every form changes tasks, that of the group first', async (t) => {
  const box = await sandbox(t);
  const stamp = (name, task) => ({ ...task, params: { trail: [...task.params.trail, name] } });
  box.manager.registerMiddleware({ process: async (task) => stamp('object', task) }).registerMiddleware(
    class {
      process(task) {
        task.options.priority = 3;
        return stamp('class', task);
      }
    },
  );
  const group = new TaskGroup(undefined, box).middleware((task) => stamp('group', { ...task, work: echo }));
  const [{ result, priority }] = Object.values(await group.add(fail, { trail: [] }).wait(WAIT));
  assert.deepEqual([result.trail, priority], [['group', 'object', 'class'], 3]);
  const forked = await box.manager.run(echo, { trail: [] });
  assert.deepEqual((await box.manager.getTaskStatus(forked)).params.trail, ['object', 'class']);
});

test('middleware that changes nothing leaves a task as it was', async (t) => {
  const box = await sandbox(t);
  box.manager.registerMiddleware((task) => task);
  assert.equal((await queued(box, echo)).params, null);
  assert.deepEqual((await queued(box, echo, {})).params, {});
});

test('middleware that throws or returns nothing stores nothing', async (t) => {
  const box = await sandbox(t);
  const dispatch = (middleware) => new TaskGroup('g', box).middleware(middleware).add(echo, 1).add(echo, 2).dispatch();
  await assert.rejects(
    dispatch((task) => (task.params === 2 ? Promise.reject(new Error('Not two.')) : task)),
    /Not two/,
  );
  await assert.rejects(
    dispatch(() => {}),
    /What middleware returns must be the task/,
  );
  assert.throws(() => box.manager.registerMiddleware({}), /Middleware must be a function/);
  assert.deepEqual(await box.manager.listTasks(), []);
});
