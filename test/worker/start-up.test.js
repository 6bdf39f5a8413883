import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';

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
