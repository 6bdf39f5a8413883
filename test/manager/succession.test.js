// The copy of taskfork that started the manager goes away. From then on these tests make no call that would start another.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLI, sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { holding } from '../support/works.js';

/** Queues a task that needs a new worker once there is a file `go`, and then writes the file `done`. */
async function queueBehindGate(box, cli) {
  const call = async (...args) => (await box.start(process.execPath, [cli, ...args]).done).stdout.trim();
  const { log } = JSON.parse(await call('manager', 'start', '--json'));
  const gate = await call('add', '--shell', 'echo >started; until [ -e go ]; do sleep 0.01; done');
  const id = await call('add', '--after', gate, '--isolate', '--shell', 'echo >done');
  await until(() => box.read('started'));
  return { id, untilSteppedDown: () => until(() => readFileSync(log, 'utf8').includes('steps down')) };
}

async function expectOneAttempt(box, id) {
  await until(() => box.read('done'));
  const { status, attempts } = await box.manager.waitForTask(id);
  assert.deepEqual([status, attempts], ['completed', 1]);
}

test('a manager whose copy is deleted starts one from another that has used the home', async (t) => {
  const box = await sandbox(t);
  const { id, untilSteppedDown } = await queueBehindGate(box, box.copyPackage('old'));
  await box.cli(['list']);
  rmSync(box.path('old'), { recursive: true });
  await untilSteppedDown();
  box.write('go');
  await expectOneAttempt(box, id);
  await until(() => box.processes(box.path('old/dist/manager')).length === 0);
});

test('with no other copy, tasks wait until its own is back', async (t) => {
  const box = await sandbox(t);
  const { id, untilSteppedDown } = await queueBehindGate(box, box.copyPackage('only'));
  renameSync(box.path('only'), box.path('away'));
  await untilSteppedDown();
  box.write('go');
  await until(() => box.processes('until [ -e go ]').length === 0);
  renameSync(box.path('away'), box.path('only'));
  await expectOneAttempt(box, id);
});

test('in the foreground it fails, for its service manager to restart it', async (t) => {
  const box = await sandbox(t);
  const manager = box.start(process.execPath, [box.copyPackage('old'), 'manager', 'start', '--foreground']);
  await until(() => manager.output.stderr.includes('is running'));
  await box.cli(['add', '--delay', '1h', '--', 'true']);
  rmSync(box.path('old'), { recursive: true });
  const { code, stderr } = await manager.done;
  assert.equal(code, 1);
  assert.match(stderr, /removed or installed anew/);
  assert.equal(box.processes('taskfork:manager').length, 1);
});

test('one that waits for its copy to come back is stopped like any other', async (t) => {
  const box = await sandbox(t);
  const { untilSteppedDown } = await queueBehindGate(box, box.copyPackage('only'));
  renameSync(box.path('only'), box.path('away'));
  await untilSteppedDown();
  assert.deepEqual(JSON.parse((await box.cli(['manager', 'stop', '--json'])).stdout), { stopped: true });
  await until(() => box.processes('taskfork:manager').length === 0);
});

test('a task whose Node has been deleted runs with that of the manager', async (t) => {
  const box = await sandbox(t);
  await holding(box);
  await box.manager.setConcurrency(2);
  await box.manager.pause();
  copyFileSync(process.execPath, box.path('node'));
  const work = box.write('node.js', 'export default () => process.execPath;');
  // Some builds of Node keep their libraries beside them.
  const env = { LD_LIBRARY_PATH: join(process.execPath, '../../lib') };
  const { stdout } = await box.start(box.path('node'), [CLI, 'add', work], { env }).done;
  rmSync(box.path('node'));
  await box.manager.resume();
  assert.equal((await box.manager.waitForTask(stdout.trim())).result, process.execPath);
});
