import assert from 'node:assert/strict';
import { test } from 'node:test';
import { kill } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { answerByPath, startTarget } from '../support/target.js';
import { until } from '../support/until.js';
import { SECRET, startServe } from './taskq-client.js';

const env = { TASKFORK_SECRET: SECRET };

test('with the server and the manager killed while requests arrive, each acknowledged task is delivered', async (t) => {
  const [box, target] = [await sandbox(t, { env }), await startTarget(t)];
  const REPEAT = 3;
  const batches = [];
  let server = await startServe(box);

  const addUntilKilled = async (channel) => {
    for (let reply = { code: 200 }; reply; ) {
      assert.equal(reply.code, 200);
      const batch = { path: `/${batches.length}` };
      batches.push(batch);
      const task = { name: 'a', url: target.url + batch.path, options: { retry_delay: 0 } };
      const repeating = { ...task, options: { ...task.options, repeat: REPEAT, every: 0.2 } };
      reply = await server.post([task, repeating], { channel }).catch(() => undefined);
      batch.ids = reply?.data.map(({ id }) => id);
    }
  };
  for (let round = 0; round < 3; round++) {
    const [delivered, sent] = [target.requests.length, batches.length];
    const clients = ['a', 'b'].map(addUntilKilled);
    const [manager] = await until(() => {
      const managers = box.processes('taskfork:manager');
      return batches.length > sent + 10 && target.requests.length > delivered && managers.length > 0 && managers;
    });
    kill(manager.pid);
    server.child.kill('SIGKILL');
    await Promise.all(clients);
    server = await startServe(box);
  }
  await until(async () => Object.keys(await server.list()).length === 0, 120_000);

  const keysByPath = new Map(batches.map(({ path }) => [path, new Set()]));
  for (const { path, headers } of target.requests) keysByPath.get(path).add(headers['idempotency-key']);
  for (const { path, ids } of batches) {
    const keys = [...keysByPath.get(path)].sort();
    // A batch that got no answer is stored whole or not at all.
    if (!ids) assert.ok([0, 1 + REPEAT].includes(keys.length));
    else assert.deepEqual(keys, [`${ids[0]}-1`, `${ids[1]}-1`, `${ids[1]}-2`, `${ids[1]}-3`].sort());
  }
  const occurrences = [...keysByPath.values()].reduce((sum, { size }) => sum + size, 0);
  assert.equal(target.requests.length, occurrences);
});

test('after every process is killed, counters are intact and a lost attempt is retried under its key', async (t) => {
  const [box, target] = [await sandbox(t, { env }), await startTarget(t, answerByPath)];
  const first = await startServe(box);
  const task = (path, options) => ({ name: 'a', url: target.url + path, options });
  const [repeating, failing, hanging] = await first.add([
    task('/a', { repeat: 5, every: 3600 }),
    task('/fail', { retry_delay: 3600 }),
    task('/hang', { timeout: 0, retry_delay: 0 }),
  ]);
  await target.until(1, '/hang');
  const before = await first.list({ channel: 'default' });
  assert.deepEqual([before[repeating].Repeat, before[failing].Tries], [1, 1]);

  await box.killEverything();
  const second = await startServe(box);
  const keys = (await target.until(2, '/hang')).map(({ headers }) => headers['idempotency-key']);
  assert.equal(keys[0], keys[1]);
  const after = await second.list({ channel: 'default' });
  assert.deepEqual([after[repeating], after[failing], after[hanging].Tries], [before[repeating], before[failing], 1]);
  assert.match(box.lines('home/http-errors.log').at(-1), new RegExp(`"${hanging}".*The worker`));
});

test('retries, the error log and the callback go on with no server', async (t) => {
  const [box, target] = [await sandbox(t, { env }), await startTarget(t, answerByPath)];
  await box.manager.pause();
  const { child, add } = await startServe(box, [
    '--error_log',
    'logs/errors',
    '--failure_callback',
    `${target.url}/told`,
  ]);
  const [id] = await add([{ name: 'a', url: `${target.url}/fail`, options: { retry: 1, retry_delay: 0 } }]);
  child.kill();
  await child.done;
  await box.manager.resume();

  const [{ body }] = await target.until(1, '/told');
  assert.equal(JSON.parse(body).Id, id);
  assert.deepEqual(
    box.lines('logs/errors').map((line) => JSON.parse(line).attempt),
    [1, 2],
  );
});
