import assert from 'node:assert/strict';
import { mkdirSync, rmSync } from 'node:fs';
import { describe, test } from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

const SUBMIT_AND_WAIT = `
  const id = await Task.execute(() => 'ran');
  const tail = async () => { for await (const _ of (await Task.attach(id)).tail()); };
  const ends = await Promise.allSettled([Task.wait(id), tail()]);
  console.log(JSON.stringify({ id, errors: ends.map(({ reason }) => String(reason)) }));`;

describe('when no manager can be started', { concurrency: true }, () => {
  // A folder in the place of a file that the starter, or the manager itself, has to open.
  for (const [obstacle, cause] of [
    ['taskfork.log', /can't be opened: EISDIR/],
    ['manager.lock', /\(\w*Error.*(open|EISDIR)/],
  ]) {
    test(`for want of ${obstacle}, the task is kept, one warning says why, and waits end`, async (t) => {
      const box = await sandbox(t, { queue: '' });
      mkdirSync(box.path(`home/${obstacle}`), { recursive: true });
      const { stdout, stderr } = await box.startScript(SUBMIT_AND_WAIT).done;
      const { id, errors } = JSON.parse(stdout);
      assert.equal(stderr.match(/TaskforkWarning: No manager could be started/g).length, 1);
      for (const error of errors) assert.match(error, /^NoManagerError/);
      for (const text of [stderr, ...errors]) assert.match(text, cause);

      const waiter = box.startCli(['wait', id]);
      await until(() => cause.test(waiter.output.stderr));
      waiter.kill('SIGKILL');
      assert.match((await waiter.done).stderr, /No manager could be started/);

      rmSync(box.path(`home/${obstacle}`), { recursive: true });
      assert.equal(await box.script(`console.log((await Task.wait('${id}')).result)`), 'ran');
    });
  }
});
