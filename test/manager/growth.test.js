import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import { TaskBatch } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { hold, pid } from '../support/works.js';

test('workers are added until every slot is in use, however few the cores', async (t) => {
  const box = await sandbox(t);
  const slots = Math.min(availableParallelism(), 8) + 3;
  await box.manager.setConcurrency(slots);
  const items = Array(slots + 1).fill({ work: hold, params: { gate: box.path('gate') } });
  const batch = new TaskBatch(items, { manager: box.manager });
  await batch.dispatch();
  await until(async () => (await box.manager.getMetrics()).current.processing === slots);
  box.write('gate');
  assert.ok(Object.values(await batch.wait()).every(({ result }) => result === 'released'));
});

test('a worker that was started ahead of its slot does not stay, and costs no attempt', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const isolated = (work, params) => ({ work, params, isolate: true });
  const items = [isolated(pid), isolated(pid), isolated(hold, { gate: box.path('gate') }), isolated(pid)];
  const batch = new TaskBatch(items, { manager: box.manager });
  const ids = await batch.dispatch();
  await box.untilLog(ids[2], 'holding');
  await until(() => box.processes('taskfork:worker').length === 1);
  assert.equal(await box.statusOf(ids[3]), 'pending');

  box.write('gate');
  const records = Object.values(await batch.wait());
  assert.deepEqual(
    records.map(({ status, attempts }) => [status, attempts]),
    Array(4).fill(['completed', 1]),
  );
  assert.equal(new Set(records.map((record) => record.pid)).size, 4);
});
