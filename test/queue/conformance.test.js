// What every queue must do, whatever stores it.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import fc from 'fast-check';
import { newIds } from '../../src/common/ids.ts';
import { thisProcess } from '../../src/process/identity.ts';
import { loadPayload } from '../../src/queue/payloads.ts';
import { claimNext } from '../../src/queue/transitions/claim.ts';
import { finish } from '../../src/queue/transitions/finish.ts';
import { submit } from '../../src/queue/transitions/submit.ts';
import { skipWithoutMongo, startMongod } from '../support/mongod.js';
import { range } from '../support/range.js';
import { until } from '../support/until.js';
import { emptyQueue, increment, spec } from './queues.js';

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const submitTo = (queue, specs) => queue.write((tx) => submit(tx, { specs, ids: newIds(specs.length) }));
const count = (queue) => queue.read((tx) => tx.getText('value', 'count'));

describe('the SQLite queue', () => conformance((t) => emptyQueue(t)));

describe('the MongoDB queue', { skip: skipWithoutMongo }, () => {
  let server;
  before(async () => {
    server = await startMongod({ replicaSet: true });
  });
  after(() => server.close());
  conformance((t) => emptyQueue(t, server.newUrl()));
});

function conformance(empty) {
  test('stores nothing of a write that throws, nor of a read', async (t) => {
    const { queue } = await empty(t);
    const failure = new Error('no');
    function* failing(tx) {
      yield* increment(tx);
      yield* tx.scanText('value', {});
      throw failure;
    }
    await assert.rejects(queue.write(failing), failure);
    assert.equal(await queue.read(increment), 1);
    assert.equal(await count(queue), undefined);
  });

  test('shows each handle what another has just written, also to a write that changes nothing', async (t) => {
    const { queue, open } = await empty(t);
    const other = await open();
    for (const round of range(20)) {
      await queue.write(increment);
      await other.write(increment);
      assert.equal(await queue[round % 2 ? 'read' : 'write']((tx) => tx.getText('value', 'count')), `${2 * round + 2}`);
    }
  });

  test('loses no update among competing writers', async (t) => {
    const { queue, open } = await empty(t);
    const queues = [queue, await open(), await open(), await open()];
    const counts = await Promise.all(queues.flatMap((each) => range(50).map(() => each.write(increment))));
    assert.deepEqual(new Set(counts), new Set(range(200).map((index) => index + 1)));
    assert.equal(await count(queue), '200');
  });

  test('is serializable: of writers that each add a key if there is none, one does', async (t) => {
    const { queue, open } = await empty(t);
    const queues = [queue, await open(), await open()];
    for (const round of range(15)) {
      const addIfNone = (key) =>
        function* (tx) {
          if ((yield* tx.scanText('value', { prefix: `${round}/` })).length === 0) tx.putText('value', key, '1');
        };
      await Promise.all(queues.map((each, index) => each.write(addIfNone(`${round}/${index}`))));
    }
    assert.equal((await queue.read((tx) => tx.scanText('value', {}))).length, 15);
  });

  test('gives a read one consistent view while tasks come and go', async (t) => {
    const { queue, open } = await empty(t);
    const reader = await open();
    let isWriting = true;
    const writing = (async () => {
      for (const size of range(30))
        await submitTo(
          queue,
          range(1 + ((size * 7) % 50)).map(() => spec()),
        );
      isWriting = false;
    })();
    do {
      const [found, counted] = await reader.read(function* (tx) {
        const tasks = yield* tx.find({ by: 'line', line: 'ready', limit: 10_000 });
        return [tasks.length, tx.summary.current.pending];
      });
      assert.equal(found, counted);
    } while (isWriting);
    await writing;
  });

  test('lets a long write through a flood of short ones', async (t) => {
    const { queue, open } = await empty(t);
    const busy = await open();
    let isDone = false;
    const flood = (async () => {
      while (!isDone) await busy.write(increment);
    })();
    const { ids } = await submitTo(
      queue,
      range(300).map((index) => spec({ unique: `key ${index}` })),
    );
    isDone = true;
    await flood;
    assert.equal(new Set(ids).size, 300);
  });

  test('hands each task to one of several claimants, by priority and then in order', async (t) => {
    const { queue, open } = await empty(t);
    const { ids } = await submitTo(
      queue,
      range(150).map((index) => spec({ priority: index % 3 })),
    );
    const drain = async (worker) => {
      for (let task; ; ) {
        task = await worker.write(function* (tx) {
          if (task) yield* finish(tx, { id: task.id, claims: task.claims, outcome: {} });
          const next = yield* claimNext(tx, { holder: thisProcess() }, 'key');
          if (next) tx.putText('value', String(1000 + (yield* increment(tx))), next.task.id);
          return next?.task;
        });
        if (!task) return;
      }
    };
    await Promise.all([queue, await open()].map(drain));
    const order = await queue.read((tx) => tx.scanText('value', { prefix: '1' }));
    const expected = [2, 1, 0].flatMap((priority) => ids.filter((_, index) => index % 3 === priority));
    assert.deepEqual(
      order.map(([, id]) => id),
      expected,
    );
  });

  test('holds a payload of 8 MiB', async (t) => {
    const { queue } = await empty(t);
    const params = JSON.stringify('é'.repeat(4 * 1024 * 1024 - 1));
    const { ids } = await submitTo(queue, [spec({ params }), spec({ params }), spec({ params })]);
    const stored = await queue.read(function* (tx) {
      return yield* loadPayload(tx, yield* tx.existingTask(ids[2]), 'params');
    });
    assert.ok(stored === params);
  });

  test('tells the time, and wakes a listener when another handle writes', async (t) => {
    const { queue, open } = await empty(t);
    const now = await queue.write(function* (tx) {
      yield* increment(tx);
      return tx.now;
    });
    assert.ok(Math.abs(now - Date.now()) < 30_000);
    let calls = 0;
    t.after(queue.onChange(() => calls++));
    const other = await open();
    await until(async () => (await other.write(increment)) && calls > 0);
  });

  test('holds nothing open between calls, and works again after close', async (t) => {
    const before = process.getActiveResourcesInfo();
    const { queue } = await empty(t);
    const stopListening = queue.onChange(() => {});
    await queue.write(increment);
    await until(() => process.getActiveResourcesInfo().length <= before.length);
    stopListening();
    await queue.close();
    assert.equal(await queue.write(increment), 2);
  });

  test('scans records as an ordered map does', async (t) => {
    const { queue } = await empty(t);
    const key = fc.string({ unit: fc.constantFrom('a', 'b', '.', '$', '%', '/', '\uffee', '😀'), maxLength: 3 });
    const change = fc.tuple(key, fc.option(fc.json({ maxDepth: 1 }), { nil: undefined, freq: 3 }));
    const scan = fc.record({ prefix: key.map((text) => [...text][0] ?? ''), after: key, limit: fc.nat(30) });
    const model = new Map();
    const step = async (changes, bounds) => {
      const inside = await queue.write(function* (tx) {
        for (const [name, text] of changes) tx.putText('value', `k${name}`, text);
        return yield* tx.scanText('value', { ...bounds, prefix: `k${bounds.prefix}`, after: `k${bounds.after}` });
      });
      for (const [name, text] of changes) model.set(`k${name}`, text);
      const all = [...model].filter(([, text]) => text !== undefined).sort(([a], [b]) => byBytes(a, b));
      const wanted = all.filter(
        ([name]) => name.startsWith(`k${bounds.prefix}`) && byBytes(name, `k${bounds.after}`) > 0,
      );
      assert.deepEqual(inside, wanted.slice(0, bounds.limit));
      assert.deepEqual(await queue.read((tx) => tx.scanText('value', {})), all);
    };
    await fc.assert(fc.asyncProperty(fc.array(change, { maxLength: 60, size: 'max' }), scan, step), RUNS);
  });

  test('answers every kind of task query as a list in memory does', async (t) => {
    const { queue } = await empty(t);
    const model = new Map();
    const step = async (changes, queries) => {
      function* ask(tx) {
        const answers = [];
        for (const query of queries) answers.push(idsOf(query, yield* tx.find(query)));
        return answers;
      }
      const inside = await queue.write(function* (tx) {
        for (const [seq, fields] of new Map(changes)) {
          const task = yield* tx.task(idOf(seq));
          if (task && fields) tx.save(Object.assign(task, fields));
          else if (task) tx.remove(task);
          else if (fields) tx.add(newTask(seq, fields));
        }
        return yield* ask(tx);
      });
      for (const [seq, fields] of changes) model.set(seq, fields && newTask(seq, fields));
      const expected = queries.map((query) => idsOf(query, answer([...model.values()].filter(Boolean), query)));
      assert.deepEqual(inside, expected);
      assert.deepEqual(await queue.read(ask), expected);
    };
    const changes = fc.array(fc.tuple(seqs, fc.option(taskFields)), { maxLength: 50, size: 'max' });
    await fc.assert(fc.asyncProperty(changes, fc.array(taskQueries, { minLength: 5 }), step), RUNS);
  });
}

const RUNS = { seed: 6, numRuns: 60, endOnFailure: true };
const idOf = (seq) => `t${seq}`;
const newTask = (seq, fields) => ({ id: idOf(seq), seq, name: `name ${seq % 2}`, work: {}, context: {}, ...fields });
const seqs = fc.integer({ min: 1, max: 200 });
const limit = fc.integer({ min: 1, max: 70 });
const statuses = fc.constantFrom('pending', 'completed');
const maybe = (...values) => fc.constantFrom(undefined, ...values);
const plain = (fields) => fc.record(fields, { noNullPrototype: true });
const taskFields = plain({
  status: statuses,
  group: maybe('a', '$b'),
  batch: maybe('x'),
  line: maybe('ready', 'delayed'),
  rank: fc.integer({ min: -2, max: 2 }),
});
const taskQueries = fc.oneof(
  plain({ by: fc.constant('ids'), ids: fc.uniqueArray(seqs.map(idOf)) }),
  plain({ by: fc.constant('idPrefix'), prefix: fc.nat(20).map(idOf), limit: fc.constant(200) }),
  plain({ by: fc.constant('line'), line: fc.constant('ready'), limit, groups: maybe([], ['a'], ['a', '$b']) }),
  plain({
    by: fc.constant('seq'),
    filter: fc.oneof(
      plain({ status: fc.option(statuses, { nil: undefined }), batch: maybe('x'), name: maybe('name 0') }),
      plain({ status: statuses, group: fc.constantFrom('a', '$b'), name: maybe('name 1') }),
    ),
    above: fc.nat(100),
    below: fc.integer({ min: 50, max: 300 }),
    newestFirst: fc.boolean(),
    limit,
  }),
);

function idsOf({ by }, tasks) {
  const ids = tasks.map(({ id }) => id);
  return by === 'ids' || by === 'idPrefix' ? ids.sort() : ids;
}

function answer(tasks, query) {
  if (query.by === 'ids') return tasks.filter(({ id }) => query.ids.includes(id));
  if (query.by === 'idPrefix') return tasks.filter(({ id }) => id.startsWith(query.prefix));
  if (query.by === 'line') {
    const inLine = tasks.filter(({ line, group }) => line === query.line && (query.groups?.includes(group) ?? true));
    return inLine.sort((a, b) => a.rank - b.rank || a.seq - b.seq).slice(0, query.limit);
  }
  const fits = (task) =>
    Object.entries(query.filter).every(([key, value]) => value === undefined || task[key] === value);
  const found = tasks.filter((task) => task.seq > query.above && task.seq < query.below && fits(task));
  return found.sort((a, b) => (query.newestFirst ? b.seq - a.seq : a.seq - b.seq)).slice(0, query.limit);
}
