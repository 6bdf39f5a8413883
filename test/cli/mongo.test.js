import assert from 'node:assert/strict';
import { test } from 'node:test';
import { skipWithoutMongo, startMongod } from '../support/mongod.js';
import { until } from '../support/until.js';
import { cliSandbox } from './support.js';

test('the commands work on MongoDB', { skip: skipWithoutMongo }, async (t) => {
  const mongod = await startMongod({ replicaSet: true });
  const box = await cliSandbox(t, { queue: mongod.url });
  t.after(() => mongod.close());

  await t.test('the command line of the unit is the manager of that queue', async () => {
    const [, line] = /^ExecStart=(.*)$/m.exec(await box.ok(['manager', 'unit', '--format', 'systemd']));
    const [program, ...args] = line.match(/"[^"]*"/g).map((word) => JSON.parse(word));
    const service = box.start(program, args, { env: { TASKFORK_QUEUE: undefined } });
    await until(() => service.output.stderr.includes('is running'));
    assert.equal((await box.json(['manager', 'status'])).pid, service.pid);
  });

  await t.test('a group is added, awaited, retried, read and cleaned', async () => {
    const input = '{"shell": "seq 3", "name": "count"}\n{"shell": "test -e fixed"}';
    const [, failing] = (await box.ok(['add', '--group', 'g', '--from', '-'], { input })).split('\n');
    await box.fails(['wait', '--group', 'g'], 1, new RegExp(failing));
    box.write('fixed');
    assert.equal(await box.ok(['retry', '--failed', '--group', 'g']), failing);
    await box.ok(['wait', '--all']);
    assert.equal(await box.ok(['logs', '-n', '2', 'count']), '2\n3');
    assert.equal((await box.json(['clean'])).length, 2);
  });

  await t.test('--handler takes a MongoDB URL', async () => {
    const [id, output] = (await box.ok(['run', '-f', '--handler', mongod.newUrl(), '--', 'echo', 'hi'])).split('\n');
    assert.deepEqual([output, await box.ok(['get', id, 'status'])], ['hi', '"completed"']);
  });
});
