import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, sandbox } from '../support/sandbox.js';

test('the example runs its every-minute task and its one-off task', async (t) => {
  const box = await sandbox(t);
  const { code, stdout, stderr } = await box.start(process.execPath, [join(ROOT, 'examples/schedules/main.js')]).done;
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^check-stock completed: \["pears","plums"\]$/m);
  assert.match(stdout, /^open-shop completed/m);
  assert.match(stdout, /^open-shop is next due never$/m);
});
