import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { identify } from '../../src/process/identity.ts';
import { AttemptProcesses } from '../../src/process/kill.ts';
import { withReplaced } from '../support/builtins.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

const SPARED = 'set -m; (exec -a taskfork:manager sleep 986) >&- 2>&- & set +m;';
const terminate = (processes) => processes.end('SIGTERM', () => Infinity);

/** What a shell prints when `stop` ends it while it waits for a child. */
async function lastWords(t, stop, prelude = '') {
  const box = await sandbox(t, { queue: '' });
  const line = `${prelude} trap "echo bye; exit" TERM; sleep 987 & wait $!; echo next`;
  const shell = box.start('bash', ['-c', line], { detached: true });
  const isRunning = (wanted) => box.processes().some(({ command }) => command === wanted);
  await until(() => isRunning('sleep 987') && (!prelude || isRunning('taskfork:manager 986')));

  // As on a busy machine, the killer is held up after each signal.
  const kill = process.kill.bind(process);
  const slowKill = t.mock.method(process, 'kill', (pid, signal) => {
    kill(pid, signal);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  });
  // As when pids have wrapped around, the shell is listed after its child.
  const isShell = (name) => name === String(shell.pid);
  const listShellLast = (list, ...args) => list(...args).sort((a, b) => isShell(a) - isShell(b));
  await withReplaced(fs, 'readdirSync', listShellLast, () => stop(new AttemptProcesses(identify(shell.pid), 'none.1')));
  slowKill.mock.restore();
  return (await shell.done).stdout;
}

test('a shell runs its trap, however long after its child it is signalled', async (t) => {
  assert.equal(await lastWords(t, terminate), 'bye\n');
});

test('a shell runs its trap also when one of its children is spared', async (t) => {
  assert.equal(await lastWords(t, terminate, SPARED), 'bye\n');
});

test('a shell that is killed does not go on to its next command', async (t) => {
  assert.equal(await lastWords(t, (processes) => processes.killNow()), '');
});
