import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { queued } from '../support/works.js';

const NODE_OPTIONS = '--require ./preload.cjs';

/** Runs the work in a folder where the submitter's preload can't be found, and gives its id. */
function runElsewhere(box, work, afterwards = '') {
  box.write('preload.cjs');
  box.write('elsewhere/empty');
  const source = `const id = await Task.run(${work}, {}, { cwd: 'elsewhere' }); console.log(id); ${afterwards}`;
  return box.script(source, { env: { NODE_OPTIONS } });
}

test('a command gets NODE_OPTIONS, and its worker does not take them', async (t) => {
  const box = await sandbox(t);
  const id = await runElsewhere(box, `Task.shell('env | grep NODE_OPTIONS=')`);
  assert.equal((await box.manager.waitForTask(id)).status, 'completed');
  assert.equal(await box.log(id), `NODE_OPTIONS=${NODE_OPTIONS}\n`);
});

for (const [parent, afterwards] of [
  ['waits', 'await Task.wait(id)'],
  ['exits', 'process.exit()'],
]) {
  test(`the error of a worker that dies as it starts names the file with the cause, if its parent ${parent}`, async (t) => {
    const box = await sandbox(t);
    const { error } = await box.manager.waitForTask(await runElsewhere(box, '() => {}', afterwards));
    const [, file] = /see (.*taskfork\.log)\.$/.exec(error.message) ?? assert.fail(error.message);
    assert.match(box.read(file.slice(box.dir.length)), /Cannot find module '\.\/preload\.cjs'/);
  });
}

test('work that starts the main script again is told what that is, and what to do', async (t) => {
  const box = await sandbox(t);
  const work = async (_handler, { how }) => {
    const { default: cluster } = await import('node:cluster');
    const { fork } = await import('node:child_process');
    const child = how === 'cluster' ? cluster.fork() : fork(process.argv[1], ['5']);
    return new Promise((resolve) => child.once('exit', resolve));
  };
  for (const how of ['cluster', 'fork']) {
    const { id, result } = await queued(box, work, { how });
    assert.equal(result, 1);
    assert.match(await box.log(id), /process\.argv\[1\] is that worker.*setupPrimary/);
  }
});
