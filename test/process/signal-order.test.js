import assert from 'node:assert/strict';
import { test } from 'node:test';
import { identify } from '../../src/process/identity.ts';
import { AttemptProcesses } from '../../src/process/kill.ts';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

test('a shell runs its trap, however long after its child it is signalled', async (t) => {
  const box = await sandbox(t, { queue: '' });
  const line = 'trap "echo bye; exit" TERM; sleep 987 & wait; echo next';
  const shell = box.start('bash', ['-c', line], { detached: true });
  await until(() => box.processes('sleep 987').some(({ command }) => command.startsWith('sleep')));

  // As on a busy machine, the killer is held up after each signal.
  const kill = process.kill.bind(process);
  const slowKill = t.mock.method(process, 'kill', (pid, signal) => {
    kill(pid, signal);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  });
  await new AttemptProcesses(identify(shell.pid), 'none.1').end('SIGTERM', () => Infinity);
  slowKill.mock.restore();
  assert.equal((await shell.done).stdout, 'bye\n');
});
