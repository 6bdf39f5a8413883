import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Task } from 'taskfork';
import { POST, served, storeWaiting } from './support.js';

const idsOf = (records) => records.map(({ id }) => id);

test('a task’s record, values and result are the library’s', async (t) => {
  const { manager, get } = await served(t);
  const work = async (handler, { pages }) => {
    await handler.set('pages', pages);
    return { done: true };
  };
  const id = await manager.enqueue(work, { pages: 3 });
  const record = await manager.waitForTask(id);

  assert.deepEqual(await get(`/api/tasks/${id}`), record);
  assert.deepEqual(await get('/api/tasks'), await manager.listTasks());
  assert.equal((await get(`/api/tasks/${id}/values`)).pages, 3);
  assert.deepEqual(await get('/api/tasks?brief=true'), [{ ...(await manager.listTasks())[0], result: null }]);
});

test('the list filters and pages', async (t) => {
  const { manager, get } = await served(t);
  const [a] = await storeWaiting(manager, 1, { name: 'a & b' });
  const [b] = await storeWaiting(manager, 1, { name: 'm', group: 'mail' });
  const [c] = await storeWaiting(manager, 1, { name: 'm', group: 'mail' });
  await manager.cancelTask(b);

  const expected = {
    '': [c, b, a],
    'name=a%20%26%20b': [a],
    'group=mail': [c, b],
    'status=cancelled': [b],
    'status=Pending,failed&group=': [c, a],
    'name=a%20%26%20b&status=pending': [a],
    'name=a%20%26%20b&status=cancelled': [],
    'name=a%20%26%20b&group=mail': [],
    'name=m&status=cancelled': [b],
    'name=m&group=mail': [c, b],
    'limit=1': [c],
    [`limit=1&before=${c}`]: [b],
  };
  for (const [query, ids] of Object.entries(expected)) assert.deepEqual(idsOf(await get(`/api/tasks?${query}`)), ids);
});

test('cancel stops a running task, and retry runs it again', async (t) => {
  const { box, manager, get, call } = await served(t);
  const id = await manager.enqueue(Task.shell('echo started; sleep 600'));
  await box.untilLog(id, 'started');

  const conflict = await call(`/api/tasks/${id}/retry`, POST);
  assert.equal(conflict.status, 409);
  assert.match((await conflict.json()).message, /it is processing/);

  const withEmptyJson = { ...POST, headers: { 'content-type': 'application/json' } };
  assert.deepEqual(await get(`/api/tasks/${id}/cancel?signal=SIGKILL`, withEmptyJson), { cancelled: true });
  assert.equal((await get(`/api/tasks/${id}`)).signal, 'SIGKILL');
  assert.deepEqual(await get(`/api/tasks/${id}/cancel`, POST), { cancelled: false });

  assert.equal((await get(`/api/tasks/${id}/retry`, POST)).id, id);
  await box.untilLog(id, 'started\nstarted');
});

test('a bad request gets a 4xx that names the cause', async (t) => {
  const { manager, call } = await served(t);
  const [id] = await storeWaiting(manager, 1);
  const cases = [
    ['/api/tasks?status=done', 400, /status must be one of pending/],
    ['/api/tasks?limit=0', 400, /"limit" must be a whole number from 1 to 10000/],
    ['/api/tasks?limit=1e3', 400, /"limit"/],
    ['/api/tasks?name=a&name=b', 400, /"name" must be given once/],
    ['/api/tasks?name=%00', 400, /no NUL/],
    ['/api/tasks?gruop=a', 400, /Did you mean "group"/],
    ['/api/tasks?before=nobody', 404, /No task has the id "nobody"/],
    ['/api/tasks/nobody', 404, /No task has the id/],
    ['/api/tasks/nobody/log', 404, /No task has the id/],
    ['/api/tasks/nobody/retry', 404, /No task has the id/, POST],
    [`/api/tasks/${id}/log?offset=-1`, 400, /"offset"/],
    [`/api/tasks/${id}/cancel?signal=STOPIT`, 400, /SIGTERM/, POST],
    [`/api/tasks/${id}/cancel`, 400, /takes no body/, { ...POST, body: '{"grace":1}' }],
    ['/api/finished?span=1y', 400, /one of 5m, 1h, 24h, 7d/],
  ];
  for (const [path, status, message, init] of cases) {
    const response = await call(path, init);
    assert.equal(response.status, status, path);
    assert.match((await response.json()).message, message);
  }
  assert.equal((await manager.getTaskStatus(id)).status, 'pending');
});

test('only the admin secret opens the API, and nothing can be submitted', async (t) => {
  const { manager, server, call } = await served(t);
  const [id] = await storeWaiting(manager, 1);
  const statusOf = async (path, init) => (await fetch(server.url + path, init)).status;
  const ofTask = ['', '/log', '/log/end', '/values'].map((end) => `tasks/${id}${end}`);
  const routes = ['tasks', ...ofTask, 'schedules', 'groups', 'metrics', 'finished', 'timeline', 'events'];

  for (const path of ['/metrics', ...routes.map((route) => `/api/${route}`)]) {
    assert.equal(await statusOf(path), 401, path);
    assert.equal(await statusOf(`${path}?secret=${server.secret}`), 401, path);
  }
  assert.equal(await statusOf(`/api/tasks/${id}/cancel?secret=${server.secret}`, POST), 401);
  for (const name of ['secret', 'token']) assert.equal(await statusOf(`/api/tasks?${name}=${server.adminSecret}`), 200);
  assert.equal(await statusOf('/health'), 200);

  assert.equal((await call('/api/tasks', { ...POST, body: '{"command":["true"]}' })).status, 404);
  assert.deepEqual(idsOf(await manager.listTasks({ status: 'pending' })), [id]);
});
