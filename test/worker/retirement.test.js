import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TaskBatch } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { pid } from '../support/works.js';

test('a worker makes way for a new one after 100,000 tasks, so that its memory is bounded', async (t) => {
  const box = await sandbox(t, { queue: '' });
  await box.manager.setConcurrency(1);
  const records = await new TaskBatch(Array(100_001).fill(pid), { manager: box.manager }).wait(Infinity);
  const tasksByWorker = new Map();
  for (const { result } of Object.values(records)) tasksByWorker.set(result, (tasksByWorker.get(result) ?? 0) + 1);
  assert.deepEqual([...tasksByWorker.values()], [100_000, 1]);
});
