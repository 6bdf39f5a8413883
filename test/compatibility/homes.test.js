// Each folder in fixtures/ is a home that a released version wrote. They are never changed or removed.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Scheduler, Task } from 'taskfork';
import { FORMAT_VERSION } from '../../src/queue/contract.ts';
import { ROOT, sandbox } from '../support/sandbox.js';
import { snapshot } from './snapshot.js';

const FIXTURES = join(ROOT, 'test/compatibility/fixtures');

/** `actual` without the fields that later versions have added. */
function narrowTo(actual, expected) {
  if (Array.isArray(actual)) return actual.map((item, index) => narrowTo(item, expected?.[index]));
  if (!actual || !expected || typeof actual !== 'object') return actual;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, narrowTo(actual[key], expected[key])]));
}

test('the current format has a fixture', () => {
  assert.ok(readdirSync(FIXTURES).includes(`format-${FORMAT_VERSION}`));
});

for (const format of readdirSync(FIXTURES)) {
  test(`a home of ${format} opens whole, and its unfinished work runs`, async (t) => {
    const box = await sandbox(t);
    const { manager } = box;
    cpSync(join(FIXTURES, format, 'home'), box.home, { recursive: true });
    const expected = JSON.parse(readFileSync(join(FIXTURES, format, 'expected.json'), 'utf8'));
    assert.deepEqual(narrowTo(await snapshot(manager), expected), expected);

    const tasks = { yearly: { shell: 'true', cronExpression: '0 0 1 1 *' } };
    const shown = await new Scheduler({ name: 'shop', timezone: 'UTC', tasks }, { manager }).show('yearly');
    assert.deepEqual(
      shown.runs.map(({ status }) => status),
      ['completed'],
    );

    const idOf = (name) => expected.tasks.find((task) => task.name === name).id;
    assert.equal(await manager.enqueue(Task.shell('true'), {}, { unique: 'once' }), idOf('second'));
    await manager.resume('held');
    await manager.waitForTask(idOf('second'));
    assert.deepEqual([await box.log(idOf('first')), await box.log(idOf('second'))], ['first\n', 'second\n']);

    await manager.waitForTask(await manager.retryTask(idOf('exited')));
    assert.equal(await box.log(idOf('exited')), 'hello\nhello\n');
  });
}
