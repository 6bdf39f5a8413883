import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Task } from 'taskfork';
import { until } from '../support/until.js';
import { LATER, SECRET, setUp } from './taskq-client.js';

test('added tasks are acknowledged in order, delivered in order, and leave the list', async (t) => {
  const { box, target, task, post, list } = await setUp(t);
  const tasks = Array.from({ length: 30 }, (_, n) => task(`/${n}`, undefined, { data: { n } }));
  const { data } = await post(tasks, { headers: { 'X-Incoming': 'private', Cookie: 'a=b' } });
  assert.deepEqual(
    data,
    tasks.map(({ name, url }, n) => ({ id: data[n].id, name, url })),
  );

  const last = await box.manager.waitForTask(data.at(-1).id);
  assert.deepEqual([last.status, last.group, last.name], ['completed', 'http:default', '29']);
  assert.deepEqual(
    target.requests.map(({ body }) => JSON.parse(body)),
    tasks.map(({ data }) => data),
  );
  const names = ['connection', 'content-length', 'content-type', 'host', 'idempotency-key', 'user-agent'];
  assert.deepEqual(Object.keys(target.requests[0].headers).sort(), names);
  assert.deepEqual(await list(), {});
  const stored = await box.manager.client.read((tx) => tx.task(last.id));
  assert.deepEqual([stored.line, stored.rank], ['expiring', last.completedAt + 86_400_000]);
});

test('each secret opens its own routes, however it is sent', async (t) => {
  const { box, server, call, task } = await setUp(t);
  const routes = ['POST /add-http-task', 'DELETE /remove-http-task', 'DELETE /clear', 'GET /list', 'GET /api/tasks'];
  for (const [method, path] of [...routes, 'GET /metrics'].map((route) => route.split(' '))) {
    for (const secret of [undefined, '', 'wrong', `${SECRET}x`]) {
      const body = method === 'POST' ? JSON.stringify([task('/a')]) : undefined;
      const { code, status, data, errors } = await call(method, path, { secret, body });
      assert.deepEqual([code, status, data, Object.keys(errors)], [401, false, [], ['secret']]);
    }
  }
  assert.deepEqual(await box.manager.listTasks(), []);

  for (const [secret, apiCode] of [
    [SECRET, 401],
    [server.adminSecret, 200],
  ]) {
    for (const way of [{ secret }, { token: secret }, { headers: { authorization: `bearer ${secret}` } }]) {
      assert.equal((await call('GET', '/list', { secret: undefined, ...way })).code, 200);
      assert.equal((await call('GET', '/api/tasks', { secret: undefined, ...way })).code, apiCode);
    }
  }
  assert.equal((await fetch(`${server.url}/health`)).status, 200);
  assert.equal(server.dashboardUrl, `${server.url}/#token=${server.adminSecret}`);
});

test('a record has TaskQ’s shape, with its secrets masked', async (t) => {
  const { target, add, list } = await setUp(t);
  const before = Math.floor(Date.now() / 1000);
  const options = { method: 'put', repeat: 0, every: 60, startAt: LATER, timout: 5, retry: 1, retry_delay: 0.5 };
  const url = (password) => `http://ann:${password}@${target.host}/a`;
  const given = { name: 'a', url: url('pw'), data: { n: 1 }, headers: { 'X-Key': 'k' } };
  const [id] = await add([{ ...given, options: { ...options, failure_callback: url('pw') } }]);
  const { CreatedAt, ...record } = (await list()).default[id];
  assert.ok(CreatedAt >= before && CreatedAt <= Date.now() / 1000);
  assert.deepEqual(record, {
    ...{ Id: id, name: 'a', url: url('***'), data: { n: 1 }, headers: { 'X-Key': '***' } },
    options: {
      Method: 'PUT',
      repeat: 0,
      Every: 60,
      StartAt: LATER,
      timeout: 5,
      retry: 1,
      retry_delay: 0.5,
      failure_callback: url('***'),
    },
    ...{ LastExecute: 0, NextExecute: LATER, Repeat: 0, Tries: 0, Response: { Status: '', Body: '' } },
  });
});

test('/list selects channels, whatever their names and sizes', async (t) => {
  const { task, add, list } = await setUp(t);
  const waiting = task('/a', { startAt: LATER });
  const a = await add(Array(1200).fill(waiting), { channel: 'a' });
  const b = await add(Array(3).fill({ ...waiting, data: 'x'.repeat(700_000) }), { collection: 'b "é"' });
  const c = await add([waiting], { channel: '__proto__' });
  const idsIn = (channels) => Object.entries(channels).map(([channel, records]) => [channel, Object.keys(records)]);
  assert.deepEqual(idsIn(await list()), [
    ['__proto__', c],
    ['a', a],
    ['b "é"', b],
  ]);
  assert.deepEqual(idsIn(await list({ collection: 'a, none' })), [
    ['a', a],
    ['none', []],
  ]);
  assert.deepEqual(Object.keys(await list({ channel: 'a' })), a);
  assert.deepEqual(await list({ channel: 'none' }), {});
});

test('/remove-http-task ends a series, or a request under way', async (t) => {
  const { box, target, task, add, call, list } = await setUp(t);
  const ids = await add([task('/a', { repeat: 0, every: 3600 }), task('/hang', { timeout: 0 })]);
  const [{ socket }] = await target.until(1, '/hang');
  for (const id of ids) {
    assert.equal((await call('DELETE', '/remove-http-task', { id })).code, 200);
    assert.equal((await box.manager.getTaskStatus(id)).status, 'cancelled');
  }
  await until(() => socket.destroyed);
  assert.deepEqual(await list(), {});
  for (const [id, expected] of [
    [ids[0], 404],
    ['unknown', 404],
    [undefined, 400],
  ]) {
    const { code, errors } = await call('DELETE', '/remove-http-task', { id });
    assert.deepEqual([code, Object.keys(errors)], [expected, ['id']]);
  }
});

test('/clear takes some channels or all, and no route sees a task from elsewhere', async (t) => {
  const { box, target, task, add, call, list } = await setUp(t);
  for (const channel of ['a', 'b', 'c', 'd']) await add([task('/a', { startAt: LATER })], { channel });
  const foreign = await box.manager.enqueueDelayed(Task.http({ url: target.url }), undefined, 1e9, { group: 'http:a' });
  assert.equal((await call('DELETE', '/remove-http-task', { id: foreign })).code, 404);
  assert.equal((await call('DELETE', '/clear', { channel: ' , ' })).code, 400);

  const messages = (...channels) => channels.map((channel) => `Cancelled 1 task in the channel ${channel}.`);
  assert.deepEqual((await call('DELETE', '/clear', { collection: 'a, b' })).data, messages('a', 'b'));
  assert.deepEqual((await call('DELETE', '/clear', { channel: 'c' })).data, messages('c'));
  assert.deepEqual(Object.keys(await list()), ['d']);
  assert.deepEqual((await call('DELETE', '/clear')).data, messages('d'));
  assert.deepEqual(await list(), {});
  assert.equal((await box.manager.getTaskStatus(foreign)).status, 'pending');
});

test('a channel has one slot until it is widened, and holds up no other', async (t) => {
  const { box, target, task, add } = await setUp(t);
  const hanging = (channel) => task(`/hang-${channel}`, { timeout: 0 });
  await box.manager.setConcurrency(3, 'http:wide');
  for (const channel of ['a', 'b', 'c', 'wide']) await add(Array(4).fill(hanging(channel)), { channel });
  await add([task('/fail', { retry_delay: 3600 }), task('/a', { repeat: 2, every: 3600 }), task('/last')]);
  await Promise.all([target.until(1, '/last'), target.until(9)]);
  const running = async (channel) =>
    (await box.manager.listTasks({ group: `http:${channel}`, status: 'processing' })).length;
  assert.deepEqual(await Promise.all(['a', 'b', 'c', 'wide'].map(running)), [1, 1, 1, 3]);

  await box.manager.setConcurrency(5, 'http:a');
  await add([hanging('a')], { channel: 'a' });
  await target.until(5, '/hang-a');
});
