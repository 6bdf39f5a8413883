import assert from 'node:assert/strict';
import { test } from 'node:test';
import { skipWithoutMongo, startMongod } from '../support/mongod.js';
import { sandbox } from '../support/sandbox.js';
import { answerByPath, startTarget } from '../support/target.js';
import { SECRET, startServe } from './taskq-client.js';

test('the routes and the callback work on a MongoDB queue', { skip: skipWithoutMongo }, async (t) => {
  const mongod = await startMongod({ replicaSet: true });
  const box = await sandbox(t, { queue: mongod.url });
  t.after(() => mongod.close());
  const target = await startTarget(t, answerByPath);
  const { add, list, call } = await startServe(box, ['--secret', SECRET, '--failure-callback', `${target.url}/told`]);
  const options = { repeat: 0, every: 3600, retry: 1, retry_delay: 0 };
  const [id] = await add([{ name: 'a', url: `${target.url}/fail`, headers: { 'X.Key': 'k' }, data: [1], options }]);

  const [{ body }] = await target.until(1, '/told');
  for (const { Id, data, Repeat, Response } of [JSON.parse(body), (await list()).default[id]]) {
    assert.deepEqual([Id, data, Repeat, Response.Body], [id, [1], 1, 'it broke']);
  }
  assert.match(await box.log(id), /Attempt 2 of 2 failed/);
  assert.equal((await call('DELETE', '/clear')).code, 200);
  assert.deepEqual(await list(), {});
});
