import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { FileLock } from '../../src/process/file-lock.ts';
import { identify, isAlive } from '../../src/process/identity.ts';
import { ROOT, sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

test('a process is alive until it exits, whatever its name holds', async (t) => {
  const box = await sandbox(t);
  symlinkSync(process.execPath, box.path('a) Z (b'));
  const child = box.start(box.path('a) Z (b'), ['-e', 'setInterval(() => {}, 1000)']);
  const id = identify(child.pid);
  assert.equal(isAlive(id), true);
  assert.equal(isAlive({ ...id, birth: `${id.birth}0` }), false);
  child.kill('SIGKILL');
  await child.done;
  assert.equal(isAlive(id), false);
  assert.equal(isAlive(identify(child.pid)), false);
});

test('a process that its parent has not reaped counts as dead', async (t) => {
  const box = await sandbox(t);
  const parent = box.start('sh', ['-c', 'sleep 98 & echo $!; exec sleep 99']);
  const id = identify(Number(await until(() => parent.output.stdout)));
  await until(() => box.processes('sh -c').length === 0);
  process.kill(id.pid, 'SIGKILL');
  await until(() => !isAlive(id));
  assert.doesNotThrow(() => process.kill(id.pid, 0));
});

test('a file lock has one holder, and is free when that one is killed', async (t) => {
  const box = await sandbox(t);
  const source = `
    const { FileLock } = await import('./src/process/file-lock.ts');
    globalThis.lock = new FileLock(process.argv[1]);
    console.log(lock.tryAcquire());
    setInterval(() => {}, 1000);`;
  const holder = box.start(process.execPath, ['--import=tsx', '--input-type=module', '-e', source, box.path('lock')], {
    cwd: ROOT,
  });
  assert.equal(await until(() => holder.output.stdout), 'true\n');
  const lock = new FileLock(box.path('lock'));
  assert.equal(lock.tryAcquire(), false);
  holder.kill('SIGKILL');
  await holder.done;
  assert.equal(lock.tryAcquire(), true);
  lock.close();
});
