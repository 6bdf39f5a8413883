// No process can be held in the middle of an exec, so these tests replay what /proc shows of one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { identify } from '../../src/process/identity.ts';
import { AttemptProcesses } from '../../src/process/kill.ts';
import { withReplaced } from '../support/builtins.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

const options = { skip: process.platform !== 'linux' && 'needs /proc' };
const CODE_START_FIELD = 25;

/** The pids that are found while the first reads of a process's file give these `[text, codeStart]`. */
function findDuring(moments, pid, file, processes) {
  const left = [...moments];
  const read = (original, path, ...rest) => {
    if (left.length > 0 && path === `/proc/${pid}/${file}`) return left.shift()[0];
    const text = original(path, ...rest);
    if (left.length === 0 || path !== `/proc/${pid}/stat`) return text;
    return text.split(' ').with(CODE_START_FIELD, left[0][1]).join(' ');
  };
  return withReplaced(fs, 'readFileSync', read, () => processes.find().map((member) => member.pid));
}

const execs = {
  'a slow exec': Array(5).fill(['', 0]),
  'one exec after another': [1, 2, 3].map((program) => ['', program]),
  'an exec that cuts a long read short': [['A=long'.padEnd(65_536, 'g'), 1]],
};
for (const [name, moments] of Object.entries(execs)) {
  test(`a process that only its marker ties to an attempt is found during ${name}`, options, async (t) => {
    const box = await sandbox(t, { queue: '' });
    const marker = `exec-${process.pid}.1`;
    const { pid } = box.start('sleep', ['987'], { detached: true, env: { TASKFORK_ATTEMPT: marker } });
    await until(() => box.processes('sleep 987').length > 0);
    assert.deepEqual(await findDuring(moments, pid, 'environ', new AttemptProcesses(undefined, marker)), [pid]);
  });
}

test('a manager that an attempt has started is spared during its exec', options, async (t) => {
  const box = await sandbox(t, { queue: '' });
  const shell = box.start('bash', ['-c', 'set -m; (exec -a taskfork:manager sleep 987) & wait'], { detached: true });
  const { pid } = await until(() => box.processes().find(({ command }) => command === 'taskfork:manager 987'));
  const processes = new AttemptProcesses(identify(shell.pid), 'none.1');
  assert.deepEqual(await findDuring(execs['a slow exec'], pid, 'cmdline', processes), [shell.pid]);
});

test('an exec that never ends does not hold up the search for ever', options, async (t) => {
  const box = await sandbox(t, { queue: '' });
  const { pid } = box.start('sleep', ['987']);
  const stuck = Array(10_000).fill(['', 0]);
  const marked = [...stuck, ['TASKFORK_ATTEMPT=stuck.1\0', 1]];
  assert.deepEqual(await findDuring(marked, pid, 'environ', new AttemptProcesses(undefined, 'stuck.1')), []);
});
