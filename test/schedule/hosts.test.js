import assert from 'node:assert/strict';
import { test } from 'node:test';
import { freePort, skipWithoutMongo, startMongod } from '../support/mongod.js';
import { until } from '../support/until.js';
import { project } from './support.js';

test('three hosts that plan one schedule run each occurrence once', { skip: skipWithoutMongo }, async (t) => {
  const hosts = [];
  for (let count = 0; count < 3; count++) hosts.push(await project(t, ''));
  const mongod = await startMongod({ replicaSet: true });
  t.after(() => mongod.close());
  const [first] = hosts;
  const yaml = `name: shop
queue: ${mongod.url}
keepTaskExecutionHistory: 1000
tasks:
  tick: { shell: 'echo $TASKFORK_TASK_ID >> ${first.path('ticks')}', cronExpression: '* * * * * *' }`;

  for (const host of hosts) {
    host.write('taskfork.yaml', yaml);
    const { code, stderr } = await host.cli(['schedule', 'start']);
    assert.equal(code, 0, stderr);
  }
  const soFar = first.lines('ticks').length;
  await until(() => first.lines('ticks').length >= soFar + 3);
  // A manager that is forking a worker shows twice for a moment.
  for (const host of hosts) await until(() => host.processes('taskfork:manager').length === 1);
  assert.equal(await first.scheduler.stop(), true);

  const runs = await until(async () => {
    const shown = (await first.scheduler.show('tick')).runs.reverse();
    return shown.every(({ status }) => status === 'completed') && shown;
  });
  assert.deepEqual(
    runs.map(({ id }) => id),
    first.lines('ticks'),
  );
  assert.deepEqual(
    runs.map(({ runAt }) => runAt - runs[0].runAt),
    runs.map((_, index) => index * 1000),
  );
});

test('a schedule on MongoDB needs a name', async (t) => {
  const box = await project(t, `lockStorage: mongodb://127.0.0.1:${await freePort()}/jobs\ntasks:`);
  await assert.rejects(box.scheduler.run(), /needs a "name"/);
});
