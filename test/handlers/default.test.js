import { test } from 'node:test';
import { conformanceTests } from 'taskfork/testing';
import { sandbox } from '../support/sandbox.js';

test('the default handler passes the conformance suite', async (t) => {
  const { manager } = await sandbox(t);
  // The queue chooses ids, so each id of the suite stands for a task that waits.
  const ids = new Map();
  const create = async (taskId) => {
    if (!ids.has(taskId)) ids.set(taskId, await manager.enqueueDelayed(() => {}, {}, 3_600_000));
    return manager.attach(ids.get(taskId));
  };
  for (const { name, run } of conformanceTests(create)) await t.test(name, run);
});
