import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/until.js';
import { LATER, setUp } from './taskq-client.js';

test('tasks are read as each kind of client writes them', async (t) => {
  const { target, task, add } = await setUp(t);
  const url = `${target.url}/a`;
  const php = {
    name: 'a',
    url,
    method: 'POST',
    data: null,
    headers: { 'Content-Type': 'application/json' },
    options: null,
  };
  const cases = [
    [php, 'POST', ''],
    [{ ...php, method: 'PUT', data: [], headers: [], options: [] }, 'PUT', '{}'],
    [{ ...php, options: { Method: 'patch' }, data: [1] }, 'PATCH', '[1]'],
    [{ NAME: 'a', Url: url, Body: { a: 1 }, OPTIONS: { METHOD: 'GET' }, note: 'ignored' }, 'GET', '{"a":1}'],
    [task('/a', { method: '', timeout: null }, { data: false }), 'POST', 'false'],
    [task('/a', { method: 'DELETE' }, { data: 'text' }), 'DELETE', '"text"'],
    [task('/a', { method: 'HEAD' }, { data: { a: 1 } }), 'HEAD', ''],
  ];
  await add(cases.map(([given]) => given));
  const requests = await target.until(cases.length);
  assert.deepEqual(
    requests.map(({ method, body }) => [method, body]),
    cases.map(([, ...expected]) => expected),
  );
});

test('a body is JSON whatever its type says, and data arrives as it was written', async (t) => {
  const { target, call } = await setUp(t);
  const data = '{ "id": 12345678901234567890, "2": 1.0, "1": "\\u00e9\\/", "__proto__": {} }';
  const body = Buffer.from(`\ufeff[\r\n{"name": "a", "data" : ${data} ,"url": "${target.url}"}\r\n]\r\n`);
  const types = [undefined, 'text/plain', 'application/x-www-form-urlencoded', 'json'];
  for (const type of types) {
    assert.equal((await call('POST', '/add-http-task', { body, headers: type && { 'content-type': type } })).code, 200);
  }
  assert.deepEqual(
    (await target.until(types.length)).map(({ body }) => body),
    Array(types.length).fill(data),
  );
});

test('the server’s settings are the defaults, and zero is a value', async (t) => {
  const optionsWith = async (settings, options) => {
    const { task, add, list } = await setUp(t, settings);
    const [id] = await add([task('/a', { startAt: LATER, ...options })]);
    const { timeout, retry, retry_delay, failure_callback, repeat, Every } = (await list()).default[id].options;
    return [timeout, retry, retry_delay, failure_callback, repeat, Every];
  };
  const settings = { timeout: 7000, retry: 8, retryDelay: 9000, failureCallback: 'http://127.0.0.1/never-called' };
  assert.deepEqual(await optionsWith({}, {}), [20, 3, 30, '', 1, 0]);
  assert.deepEqual(await optionsWith(settings, { every: 5 }), [7, 8, 9, settings.failureCallback, 1, 5]);
  const zeros = { timeout: 0, retry: 0, retry_delay: 0, failure_callback: '' };
  assert.deepEqual(await optionsWith(settings, zeros), [0, 0, 0, '', 1, 0]);
});

test('tasks for one URL keep their own headers and start times', async (t) => {
  const { target, task, add, list } = await setUp(t);
  const keyed = (key) => task('/a', { repeat: 2, every: 3600 }, { headers: { 'X-Key': key } });
  await add([keyed('1'), keyed('2'), keyed('1'), task('/a', { startAt: LATER }), task('/a', { startAt: LATER + 1 })]);
  assert.deepEqual(
    (await target.until(3)).map(({ headers }) => headers['x-key']),
    ['1', '2', '1'],
  );
  const records = Object.values(await list({ channel: 'default' }));
  const { CreatedAt } = records[0];
  assert.deepEqual(
    records.map(({ options }) => options.StartAt),
    [CreatedAt, CreatedAt, CreatedAt, LATER, LATER + 1],
  );
});

test('startAt, repeat and every set when and how often, under one id', async (t) => {
  const { box, target, task, add } = await setUp(t);
  const startAt = Math.ceil(Date.now() / 1000) + 1;
  const [id, past] = await add([task('/a', { startAt, repeat: 3, every: 0.3 }), task('/past', { startAt: 1 })]);
  const { history, repeat } = await box.manager.waitForTask(id);
  assert.deepEqual([target.to('/a').length, repeat.done], [3, 3]);
  assert.ok(history[0].startedAt >= startAt * 1000);
  for (const n of [1, 2]) assert.ok(history[n].startedAt - history[n - 1].startedAt >= 300);
  assert.equal((await box.manager.waitForTask(past)).status, 'completed');
});

test('retry counts the attempts after the first, and each failure gets a line in the error log', async (t) => {
  const { box, target, task, add } = await setUp(t);
  const failing = task('/fail?key=hunter2', { retry: 2, retry_delay: 0.2 }, { name: 'two\nlines' });
  const [id] = await add([failing]);
  const { status, history } = await box.manager.waitForTask(id);
  assert.deepEqual([status, target.requests.length], ['failed', 3]);
  for (const n of [1, 2]) assert.ok(history[n].startedAt - history[n - 1].endedAt >= 200);

  const [slow] = await add([task('/hang', { timeout: 0.2, retry: 0 })]);
  await box.manager.waitForTask(slow);
  const lines = box.lines('home/http-errors.log').map((line) => JSON.parse(line));
  const expected = [1, 2, 3].map((attempt) => [id, attempt, `${target.host} answered 500 Internal Server Error.`]);
  assert.deepEqual(
    lines.map((line) => [line.id, line.attempt, line.error]),
    [...expected, [slow, 1, 'The attempt timed out after 200 ms.']],
  );
  assert.deepEqual([lines[0].name, lines[0].url], ['two\nlines', `${target.url}/fail`]);
});

test('an attempt that times out before its worker is up gets its line too', async (t) => {
  const { box, target, task, add } = await setUp(t);
  const gate = box.write(
    'gate.cjs',
    `const processes = require('node:child_process');
    const { spawn } = processes;
    // A worker that sends requests does not take NODE_OPTIONS.
    processes.spawn = (node, args, options) => spawn(node, ['--require', __filename, ...args], options);
    while (process.argv0.endsWith('worker') && !require('node:fs').existsSync(__dirname + '/go')) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }`,
  );
  const manager = box.startCli(['manager', 'start', '--foreground'], { env: { NODE_OPTIONS: `--require "${gate}"` } });
  await until(() => manager.output.stderr.includes('is running'));
  const [id] = await add([task('/a', { timeout: 1, retry: 0 })]);
  await until(async () => {
    const { claim, status } = await box.manager.client.read((tx) => tx.task(id));
    return claim?.stop || status === 'failed';
  });
  box.write('go');
  await box.manager.waitForTask(id);
  const errors = box.lines('home/http-errors.log').map((line) => JSON.parse(line).error);
  assert.deepEqual([errors, target.requests], [['The attempt timed out after 1000 ms.'], []]);
});

test('the list shows the counters, and the last failure even after a success', async (t) => {
  let calls = 0;
  const failFirst = ({ path }, response) => response.writeHead(path === '/a' && calls++ ? 200 : 503).end('busy');
  const { task, add, list } = await setUp(t, {}, failFirst);
  const ids = await add([task('/a', { repeat: 2, every: 3600, retry_delay: 0 }), task('/b', { retry_delay: 3600 })]);
  const records = await until(async () => {
    const [a, b] = Object.values(await list({ channel: 'default' }));
    return a.Repeat === 1 && b.Tries === 1 && [a, b];
  });
  const Response = { Status: '503 Service Unavailable', Body: 'busy' };
  assert.deepEqual(
    records.map((record) => [record.Id, record.Repeat, record.Tries, record.Response]),
    [
      [ids[0], 1, 0, Response],
      [ids[1], 0, 1, Response],
    ],
  );
  for (const { LastExecute, NextExecute } of records) assert.ok(Math.abs(NextExecute - LastExecute - 3600) < 60);
});

test('a failure callback gets the record once for each occurrence, with none of the task’s headers', async (t) => {
  const { box, target, task, add } = await setUp(t, ({ target }) => ({ failureCallback: `${target.url}/told` }));
  const fields = { data: { n: 1 }, headers: { Authorization: 'hunter2' } };
  const [id] = await add([
    task('/fail', { repeat: 2, retry: 1, retry_delay: 0 }, fields),
    task('/fail-quietly', { retry: 0, failure_callback: '' }),
    task('/fine'),
  ]);
  await box.manager.waitForGroup('http:default');
  await box.manager.waitForGroup('http-callback:default');

  const told = target.to('/told');
  for (const { method, headers } of told) assert.deepEqual([method, headers.authorization], ['POST', undefined]);
  const [first, second, ...more] = told.map(({ body }) => JSON.parse(body)).sort((a, b) => a.Repeat - b.Repeat);
  assert.deepEqual([first.Repeat, second.Repeat, more], [1, 2, []]);
  assert.deepEqual([first.NextExecute >= first.LastExecute, second.NextExecute], [true, 0]);
  const { Id, name, url, data, headers, options, Tries, Response } = first;
  assert.deepEqual(
    [Id, name, url, data, headers],
    [id, 'fail', `${target.url}/fail`, { n: 1 }, { Authorization: '***' }],
  );
  assert.deepEqual([options.retry, options.failure_callback, Tries], [1, `${target.url}/told`, 2]);
  assert.deepEqual(Response, { Status: '500 Internal Server Error', Body: 'it broke' });
});

test('a 64-bit number stays whole in the list and in the callback', async (t) => {
  const { server, target, task, call } = await setUp(t);
  const data = '"data":{"id":12345678901234567891}';
  const given = JSON.stringify(
    task('/fail', { repeat: 2, every: 3600, retry: 0, failure_callback: `${target.url}/told` }),
  );
  await call('POST', '/add-http-task', { body: `[{${data},${given.slice(1)}]` });
  const [{ body }] = await target.until(1, '/told');
  const listing = await fetch(`${server.url}/list?secret=${server.secret}`);
  for (const text of [body, await listing.text()]) assert.ok(text.includes(data), text);
});

test('a callback is retried, holds up no task, and is no task of the channel', async (t) => {
  const { target, task, add, list } = await setUp(t);
  const telling = (path) =>
    task('/fail', { timeout: 3600, retry: 0, retry_delay: 0, failure_callback: target.url + path });
  await add([telling('/hang-told'), telling('/fail-told')]);
  await Promise.all([target.until(1, '/hang-told'), target.until(4, '/fail-told')]);
  assert.deepEqual(await list(), {});
  await add([task('/next')]);
  await target.until(1, '/next');
  assert.equal(target.to('/hang-told')[0].socket.destroyed, false);
});
