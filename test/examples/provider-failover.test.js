import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, sandbox } from '../support/sandbox.js';

test('the example fails over within each attempt, and sends on the second', async (t) => {
  const box = await sandbox(t);
  const example = box.start(process.execPath, [join(ROOT, 'examples/provider-failover/main.js')]);
  const { code, stdout, stderr } = await example.done;
  assert.equal(code, 0, stderr);
  assert.deepEqual(stdout.match(/^(acme:|globex:|Sent) .*/gm), [
    'acme: 503 down for maintenance',
    'globex: 429 too many requests',
    'acme: 503 down for maintenance',
    'globex: accepted',
    'Sent by globex on attempt 2.',
  ]);

  const [{ id }] = await box.manager.listTasks();
  const [failed, sent] = (await box.manager.getTaskStatus(id)).result.logs;
  assert.equal(failed.error.message, '503 down for maintenance');
  assert.equal(sent.result, 'accepted');
});
