// What only the MongoDB queue has to cope with.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newIds } from '../../src/common/ids.ts';
import { thisProcess } from '../../src/process/identity.ts';
import { selectKeys, selectTasks } from '../../src/queue/mongo/selection.ts';
import { claimNext } from '../../src/queue/transitions/claim.ts';
import { handOver } from '../../src/queue/transitions/hand-over.ts';
import { submit } from '../../src/queue/transitions/submit.ts';
import { freePort, startMongod, withClient } from '../support/mongod.js';
import { startProxy } from '../support/proxy.js';
import { until } from '../support/until.js';
import { options, sharedMongod } from './hosts/cluster.js';
import { emptyQueue, increment, spec } from './queues.js';

const shared = sharedMongod();
const count = (queue) => queue.read((tx) => tx.getText('value', 'count'));
const submitting = (length) => (tx) =>
  submit(tx, {
    specs: Array.from({ length }, (_, n) => spec({ group: `g${n % 2}`, batch: 'b' })),
    ids: newIds(length),
  });

/** Too many rows for the head, so it takes a transaction. */
function* largeIncrement(tx) {
  for (let n = 0; n < 100; n++) tx.putText('value', `filler ${n}`, '0');
  return yield* increment(tx);
}

async function behindProxy(t) {
  const [url, proxy] = [shared.mongod.newUrl(), await startProxy(t, shared.mongod)];
  const { queue: direct, open } = await emptyQueue(t, url);
  const queue = await open(proxy.urlFor(url));
  await queue.write(increment);
  return { proxy, queue, direct };
}

for (const [command, operation] of [
  ['update', increment],
  ['update', largeIncrement],
  ['commitTransaction', largeIncrement],
]) {
  for (const lose of ['request', 'answer']) {
    test(`applies ${operation.name} once when the ${lose} of its ${command} is lost`, options, async (t) => {
      const { proxy, queue } = await behindProxy(t);
      const broken = proxy.breakAt(command, lose);
      assert.equal(await queue.write(operation), 2);
      await broken;
      assert.equal(await count(queue), '2');
    });
  }
}

test('learns that a write was stored, although many came after it during the outage', options, async (t) => {
  const { proxy, queue, direct } = await behindProxy(t);
  const broken = proxy.breakAt('update', 'answer');
  const written = queue.write(increment);
  await broken;
  proxy.cut();
  for (let n = 0; n < 3; n++) await direct.write(largeIncrement);
  proxy.mend();
  assert.equal(await written, 2);
  assert.equal(await count(queue), '5');
});

test('goes on when a writer vanishes in the middle of its transaction', options, async (t) => {
  const { proxy, queue, direct } = await behindProxy(t);
  const broken = proxy.breakAt('commitTransaction', 'request');
  const written = queue.write(largeIncrement);
  await broken;
  proxy.cut();
  // The server would end that transaction by itself after a minute.
  let answer;
  direct.write(largeIncrement).then((value) => (answer = value));
  assert.equal(await until(() => answer), 2);
  proxy.mend();
  assert.equal(await written, 3);
});

test('finishes a task and claims the next in little more than one round trip', options, async (t) => {
  const { proxy, queue } = await behindProxy(t);
  await queue.write(submitting(300));
  const holder = thisProcess();
  let next = await queue.write((tx) => claimNext(tx, { holder }, 'key'));
  proxy.commands.clear();
  while (next) {
    const report = { id: next.task.id, claims: 1, outcome: {} };
    ({ next } = await queue.write((tx) => handOver(tx, { report, holder, workerKey: 'key' })));
  }
  const trips = [...proxy.commands.values()].reduce((a, b) => a + b);
  t.diagnostic(`${trips} round trips for 300 tasks`);
  assert.ok(trips < 450, JSON.stringify([...proxy.commands]));
});

async function floodUntil(queue, condition) {
  let writes = 0;
  await until(async () => {
    for (let n = 0; n < 50; n++) assert.equal(await queue.write(increment), ++writes);
    return condition();
  });
}

test('waits on the oplog of a lone node during a flood of writes, and no longer', options, async (t) => {
  const { queue } = await emptyQueue(t, `${shared.mongod.newUrl()}?appName=flood`);
  await withClient(shared.mongod.url, async (database) => {
    const query = { currentOp: 1, appName: 'flood', ns: 'local.oplog.rs' };
    const isWaiting = async () => (await database.admin().command(query)).inprog.length > 0;
    await floodUntil(queue, isWaiting);
    await until(async () => !(await isWaiting()));
  });
});

test('goes on writing, and does not ask again, when it may not read the oplog', options, async (t) => {
  const { queue } = await emptyQueue(t, `${shared.mongod.newUrl()}?appName=refused`);
  await withClient(shared.mongod.url, async (database) => {
    const data = { failCommands: ['find'], appName: 'refused', namespace: 'local.oplog.rs', errorCode: 13 };
    const refuse = async (mode) =>
      (await database.admin().command({ configureFailPoint: 'failCommand', mode, data })).count;
    const before = await refuse('alwaysOn');
    await floodUntil(queue, async () => (await refuse('alwaysOn')) > before);
    for (let n = 0; n < 100; n++) await queue.write(increment);
    assert.equal(await refuse('off'), before + 1);
  });
});

test('answers each query from an index, with no row read in vain', options, async (t) => {
  const url = shared.mongod.newUrl();
  await (await emptyQueue(t, url)).queue.write(submitting(500));
  const bySeq = (filter) => ({ by: 'seq', filter, above: 0, below: 400, newestFirst: true });
  const queries = [
    { by: 'line', line: 'ready' },
    { by: 'line', line: 'ready', groups: ['g1', 'other'] },
    { by: 'idPrefix', prefix: '' },
    ...[{}, { status: 'pending' }, { name: 'task' }, { batch: 'b' }, { group: 'g0', status: 'pending' }].map(bySeq),
  ];
  await withClient(url, async (database) => {
    for (const { filter, sort, index } of [...queries.map(selectTasks), selectKeys('group:', '')]) {
      const found = database.collection('taskfork_queue').find(filter, { sort, hint: index, limit: 2 });
      const { nReturned, totalKeysExamined } = (await found.explain('executionStats')).executionStats;
      assert.ok(nReturned === 2 && totalKeysExamined <= 4, `${index} examined ${totalKeysExamined} keys`);
    }
  });
});

test('refuses a newer format, and a queue that has lost its head', options, async (t) => {
  const url = shared.mongod.newUrl();
  const { queue } = await emptyQueue(t, url);
  await queue.write(largeIncrement);
  await withClient(url, (database) => database.collection('taskfork_head').updateOne({}, { $set: { format: 99 } }));
  await assert.rejects(count(queue), { name: 'StorageError', message: /has format 99.*Upgrade taskfork/ });
  await withClient(url, (database) => database.collection('taskfork_head').drop());
  await assert.rejects(count(queue), { name: 'StorageError', message: /is damaged/ });
});

test('says what is wrong with a standalone server, a password or an address', options, async (t) => {
  const standalone = await startMongod();
  t.after(() => standalone.close());
  const withPassword = (url) => url.replace('//', '//ann:hunter2@');
  const cases = [
    [standalone.url, /standalone server.*--replSet rs0.*rs\.initiate\(\)/],
    [withPassword(shared.mongod.url), /Cannot log in to MongoDB at mongodb:\/\/ann:\*\*\*@/],
    [withPassword(`mongodb://127.0.0.1:${await freePort()}/jobs`), /Cannot reach MongoDB at mongodb:\/\/ann:\*\*\*@/],
  ];
  for (const [url, message] of cases) {
    const { queue } = await emptyQueue(t, url);
    const writes = Array.from({ length: 20 }, () =>
      assert.rejects(queue.write(increment), { name: 'StorageError', message }),
    );
    await Promise.all(writes);
  }
});
