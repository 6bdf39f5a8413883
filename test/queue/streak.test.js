import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, truncateSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { openDatabase } from '../../src/common/sqlite.ts';
import { Home } from '../../src/home/home.ts';
import { listTasks } from '../../src/queue/listing.ts';
import { SqliteQueue } from '../../src/queue/sqlite/queue.ts';
import { changesAfter, watchChanges } from '../../src/queue/transitions/changes.ts';
import { claimNext } from '../../src/queue/transitions/claim.ts';
import { cancel } from '../../src/queue/transitions/conclude.ts';
import { handOver } from '../../src/queue/transitions/hand-over.ts';
import { setConcurrency } from '../../src/queue/transitions/settings.ts';
import { hintsFor, submit } from '../../src/queue/transitions/submit.ts';
import { sandbox } from '../support/sandbox.js';

const holder = { pid: 1, birth: 'test' };
const work = { kind: 'module', file: '/job.js', export: 'default' };
const context = { workerKey: 'key', host: 'local', cwd: '/', node: 'node' };

/** A worker's connection and another process's, on a clock that stands still. */
function connect(dir) {
  const home = new Home({ home: dir });
  const [own, other] = [1, 2].map(() => new SqliteQueue(home, { id: 'local', name: 'test', defaultSlots: 2 }, () => 1));
  let added = 0;
  let running;
  const assigned = [];
  return {
    file: home.queueFile,
    journals: () => readdirSync(home.path('journals')).map((name) => home.path('journals', name)),
    add(count, options) {
      const ids = Array.from({ length: count }, () => `t${++added}`);
      const specs = ids.map(() => ({ name: 'job', work, context, priority: 10, ...options }));
      return other.write((tx) => submit(tx, { specs, ids }), hintsFor([{ specs, ids }]));
    },
    /** Resolves to the id of the task that the worker then runs. */
    async step(usesStreaks = true, ending = {}) {
      const report = running && { ...running, outcome: { result: `"${running.id}\\n"` }, logIsEmpty: true, ...ending };
      const request = { report, holder, workerKey: 'key', isRushing: true };
      const handedOver = report
        ? await (usesStreaks ? own.handOver(request) : own.write((tx) => handOver(tx, request)))
        : { isFinished: true, next: await own.write((tx) => claimNext(tx, { holder }, 'key')) };
      if (handedOver.isFinished)
        running = handedOver.next && { id: handedOver.next.task.id, claims: handedOver.next.task.claims };
      assigned.push(
        JSON.parse(JSON.stringify([handedOver.spareLog, handedOver.next?.params, handedOver.next?.task.logName])),
      );
      return running?.id;
    },
    assigned: () => assigned,
    limit: (group, slots) => other.write((tx) => setConcurrency(tx, slots, group)),
    watch: () => other.write((tx) => watchChanges(tx, 'watcher')),
    changes: async () =>
      (await other.read((tx) => changesAfter(tx, 0, 100))).map(([, { id, status }]) => `${id} ${status}`),
    cancel: (id) =>
      other.write(function* (tx) {
        const task = yield* tx.task(id);
        if (task?.status === 'pending') yield* cancel(tx, task, { message: 'no', signal: 'SIGTERM', grace: 0 });
      }),
    state: () =>
      other.read(function* (tx) {
        const tasks = [];
        // By status, so that the indexed columns are checked too.
        for (const status of ['completed', 'cancelled', 'processing', 'pending']) {
          tasks.push(...(yield* listTasks(tx, { statuses: [status], limit: 1000 })));
        }
        return JSON.parse(JSON.stringify({ summary: tx.summary, groups: yield* tx.scan('group'), tasks }));
      }),
    close: () => Promise.all([own.close(), other.close()]),
  };
}

async function inStreak(t, steps, { tasks = 10, isWatched = false } = {}) {
  const queue = connect((await sandbox(t)).home);
  t.after(queue.close);
  await queue.add(tasks);
  if (isWatched) await queue.watch();
  for (let step = 0; step < steps; step++) await queue.step();
  assert.equal(queue.journals().length, 1);
  return queue;
}

const statusesOf = ({ tasks }) => tasks.map(({ id, status }) => `${id} ${status}`).slice(0, 6);

test('another process sees every commit of a streak, and ends it', async (t) => {
  const queue = await inStreak(t, 5);
  const completed = ['t1', 't2', 't3', 't4'].map((id) => `${id} completed`);
  assert.deepEqual(statusesOf(await queue.state()), [...completed, 't5 processing', 't6 pending']);
  assert.deepEqual(queue.journals(), []);
  assert.equal(await queue.step(), 't6');
});

test('a task that is cancelled, or overtaken, during a streak does not start', async (t) => {
  const queue = await inStreak(t, 3);
  await queue.cancel('t4');
  assert.equal(await queue.step(), 't5');
  assert.equal(await queue.step(), 't6');
  await queue.add(1, { priority: 20 });
  assert.equal(await queue.step(), 't11');
});

test('a submission leaves a streak alone, unless it could affect its tasks', async (t) => {
  const queue = await inStreak(t, 3);
  const journals = queue.journals();
  await queue.add(2);
  await queue.add(2, { priority: 5 });
  assert.equal(await queue.step(), 't4');
  assert.deepEqual(queue.journals(), journals);
  await queue.add(1, { after: ['t3'] });
  assert.deepEqual(queue.journals(), []);
  assert.equal((await queue.state()).tasks.find(({ id }) => id === 't15').line, 'ready');
});

test('a streak goes on while another process has the lock', async (t) => {
  const queue = await inStreak(t, 3, { tasks: 700 });
  const holder = openDatabase(queue.file);
  holder.exec('BEGIN IMMEDIATE');
  for (let number = 4; number <= 600; number++) assert.equal(await queue.step(), `t${number}`);
  holder.close();
  assert.equal((await queue.state()).summary.current.completed, 599);
});

test('a watcher sees the start and the end of each task in a streak', async (t) => {
  const queue = await inStreak(t, 4, { isWatched: true });
  const expected = ['t1', 't2', 't3'].flatMap((id) => [`${id} processing`, `${id} completed`]);
  assert.deepEqual(await queue.changes(), [...expected, 't4 processing']);
});

test('an entry that a kill cut short does not count', async (t) => {
  const queue = await inStreak(t, 3);
  appendFileSync(queue.journals()[0], '{"at":1,"report":{"id":"t3","cla');
  assert.deepEqual(statusesOf(await queue.state()).slice(1, 4), ['t2 completed', 't3 processing', 't4 pending']);
});

test('a journal that a power cut has blanked leaves the queue as it was before the streak', async (t) => {
  const queue = await inStreak(t, 5);
  const [journal] = queue.journals();
  truncateSync(journal, 0);
  truncateSync(journal, 4096);
  const state = await queue.state();
  assert.deepEqual(statusesOf(state).slice(0, 3), ['t1 completed', 't2 processing', 't3 pending']);
  assert.equal(state.summary.current.completed, 1);
});

test('a streak gives the same queue as ordinary transactions, whatever comes between', async (t) => {
  const box = await sandbox(t);
  const options = fc.record(
    {
      priority: fc.constantFrom(1, 5, 20),
      group: fc.constantFrom('a', 'b\t\n'),
      lock: fc.constant('l'),
      keepFor: fc.constant(9),
      after: fc.integer({ min: 1, max: 150 }).map((number) => [`t${number}`]),
      unique: fc.constant('u'),
      repeat: fc.constant({ every: 0, times: 2 }),
      retry: fc.constant({ attempts: 2, delay: 0, multiplier: 1 }),
      params: fc.constantFrom('1', `"${'x'.repeat(600)}"`),
    },
    { requiredKeys: [] },
  );
  const ending = fc.constantFrom(
    {},
    {},
    { logIsEmpty: false },
    { outcome: { error: { name: 'Error', message: 'no' } } },
  );
  const actions = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(fc.constant('step'), fc.integer({ min: 1, max: 30 }), ending) },
    fc.tuple(fc.constant('limit'), fc.constant('a'), fc.constantFrom(1, null)),
    fc.tuple(fc.constant('add'), fc.integer({ min: 1, max: 40 }), fc.oneof(fc.constant({}), options)),
    fc.tuple(
      fc.constant('cancel'),
      fc.integer({ min: 1, max: 60 }).map((number) => `t${number}`),
    ),
    fc.tuple(fc.constant('state')),
  );
  let homes = 0;
  const play = async (script, usesStreaks) => {
    const queue = connect(box.path(`home-${homes++}`));
    const seen = [await queue.add(150, { priority: 5 })];
    for (const [action, ...args] of script) {
      if (action !== 'step') seen.push(await queue[action](...args));
      else
        for (let step = 0; step < args[0]; step++)
          seen.push(await queue.step(usesStreaks, step % 7 === 6 ? args[1] : {}));
    }
    seen.push(await queue.state(), queue.assigned());
    await queue.close();
    return seen;
  };
  await fc.assert(
    fc.asyncProperty(fc.array(actions, { minLength: 5, maxLength: 25 }), async (script) => {
      assert.deepEqual(await play(script, true), await play(script, false));
    }),
    { seed: 20270102, numRuns: 40 },
  );
});
